package dev.baton.gateway.pages;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.MimeTypes;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.Callback;
import org.springframework.boot.jetty.JettyServerCustomizer;
import org.springframework.core.io.ClassPathResource;
import org.springframework.stereotype.Component;
import org.springframework.util.DigestUtils;
import org.springframework.util.function.SingletonSupplier;

/** Serves {@link Pages} from one shared copy each, so a slow browser holds neither a thread nor memory. */
@Component
final class PageServer implements JettyServerCustomizer {
    /** No script runs but ours, and nothing is fetched from elsewhere, whatever a record holds. */
    private static final String POLICY =
            "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private record File(ByteBuffer bytes, String type, String tag) {
        static File of(byte[] bytes, String type) {
            return new File(
                    ByteBuffer.allocateDirect(bytes.length).put(bytes).flip().asReadOnlyBuffer(),
                    type,
                    '"' + DigestUtils.md5DigestAsHex(bytes) + '"');
        }
    }

    private final Map<String, Supplier<File>> files = new HashMap<>();

    PageServer(List<Pages> all) {
        all.forEach(pages -> pages.resourcesByPath()
                .forEach((path, resource) -> files.put(path, SingletonSupplier.of(() -> load(resource)))));
        all.forEach(pages -> pages.jsonByPath()
                .forEach((path, json) ->
                        files.put(path, SingletonSupplier.of(() -> File.of(json.get(), "application/json")))));
    }

    @Override
    public void customize(Server server) {
        server.insertHandler(new Handler.Wrapper() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) throws Exception {
                boolean reads = HttpMethod.GET.is(request.getMethod()) || HttpMethod.HEAD.is(request.getMethod());
                Supplier<File> file = reads ? files.get(request.getHttpURI().getPath()) : null;
                if (file == null) {
                    return super.handle(request, response, callback);
                }
                send(file.get(), request, response, callback);
                return true;
            }
        });
    }

    private static void send(File file, Request request, Response response, Callback callback) {
        response.getHeaders()
                .put(HttpHeader.ETAG, file.tag())
                .put(HttpHeader.CACHE_CONTROL, "no-cache")
                .put("Content-Security-Policy", POLICY)
                .put("X-Content-Type-Options", "nosniff");
        if (request.getHeaders().contains(HttpHeader.IF_NONE_MATCH, file.tag())) {
            response.setStatus(HttpStatus.NOT_MODIFIED_304);
            callback.succeeded();
        } else {
            response.getHeaders().put(HttpHeader.CONTENT_TYPE, file.type());
            response.write(true, file.bytes().slice(), callback);
        }
    }

    private static File load(String resource) {
        try {
            return File.of(
                    new ClassPathResource(resource).getContentAsByteArray(),
                    MimeTypes.DEFAULTS.getMimeByExtension(resource) + ";charset=utf-8");
        } catch (IOException failed) {
            throw new UncheckedIOException(failed);
        }
    }
}
