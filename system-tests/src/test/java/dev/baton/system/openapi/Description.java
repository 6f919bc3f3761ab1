package dev.baton.system.openapi;

import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.baton.system.inprocess.Services;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The OpenAPI description that a gateway serves. */
final class Description {
    static final JsonMapper JSON = JsonMapper.shared();
    private static final SchemaRegistry SCHEMAS = SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12);

    /** The parameters include the path's own, and are no references. */
    record Operation(String method, String path, List<JsonNode> parameters, JsonNode node) {
        String id() {
            return node.path("operationId").asString();
        }

        Stream<String> parametersIn(String place) {
            return parameters.stream()
                    .filter(parameter -> parameter.path("in").asString().equals(place))
                    .map(parameter -> parameter.path("name").asString());
        }

        List<Example> examples() {
            List<Example> examples = new ArrayList<>();
            node.at("/requestBody/content")
                    .forEachEntry((type, media) -> media.path("examples")
                            .forEachEntry((name, example) -> examples.add(
                                    new Example(id() + "/" + name, type, media.get("schema"), example.get("value")))));
            return examples;
        }
    }

    record Example(String name, String type, JsonNode schema, JsonNode value) {}

    private final JsonNode root;
    private final ObjectNode closedSchemas;
    private final Map<JsonNode, Schema> compiled = new HashMap<>();

    Description(JsonNode root) {
        this.root = root;
        closedSchemas = (ObjectNode) root.at("/components/schemas").deepCopy();
        // Clients are told that replies may gain fields. Here a field without a description is a fault.
        closedSchemas
                .findParents("properties")
                .forEach(object -> ((ObjectNode) object).put("additionalProperties", false));
    }

    static Description servedBy(Services services) throws Exception {
        String url = Services.url(services.gateway()) + "/v3/api-docs";
        return new Description(JSON.readTree(Services.send("GET", url, null, "").body()));
    }

    JsonNode root() {
        return root;
    }

    List<Operation> operations() {
        List<Operation> operations = new ArrayList<>();
        root.get("paths")
                .forEachEntry((path, item) -> item.forEachEntry((method, node) -> {
                    if (!method.equals("parameters")) {
                        List<JsonNode> parameters = Stream.of(item, node)
                                .flatMap(owner -> owner.path("parameters").valueStream())
                                .map(this::resolve)
                                .toList();
                        operations.add(new Operation(method.toUpperCase(Locale.ROOT), path, parameters, node));
                    }
                }));
        return operations;
    }

    Operation operation(String id) {
        return operations().stream()
                .filter(operation -> operation.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    JsonNode resolve(JsonNode node) {
        return node.has("$ref") ? root.requiredAt(node.get("$ref").asString().substring(1)) : node;
    }

    /** How the value departs from the schema. */
    List<String> faults(JsonNode schema, JsonNode value) {
        return compiled.computeIfAbsent(schema, this::compile).validate(value).stream()
                .map(Object::toString)
                .toList();
    }

    private Schema compile(JsonNode schema) {
        ObjectNode whole = (ObjectNode) schema.deepCopy();
        whole.putObject("components").set("schemas", closedSchemas);
        return SCHEMAS.getSchema(whole);
    }
}
