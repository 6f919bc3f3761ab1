SwaggerUIBundle({
  domNode: document.querySelector("main"),
  url: "v3/api-docs",
  // The badge would send this gateway's address to an outside service.
  validatorUrl: null,
  deepLinking: true,
  defaultModelsExpandDepth: 0,
});
