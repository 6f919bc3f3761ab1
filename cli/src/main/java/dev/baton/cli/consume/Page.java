package dev.baton.cli.consume;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.Reply;
import dev.baton.cli.json.RawJson;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The reply to a read or a poll. Its records stay text, since a tree would rewrite their numbers.
 *
 * @param fields all but the records
 */
record Page(List<Page.Entry> records, JsonNode fields) {
    /** A record and its value, both as JSON. */
    record Entry(String whole, String value, String encoding) {}

    static Page of(Reply reply) {
        String body = reply.body();
        try (JsonParser parser = RawJson.parser(body)) {
            parser.nextToken();
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
                if (parser.nextToken() == JsonToken.START_ARRAY && name.equals("records")) {
                    String before = body.substring(0, (int) RawJson.start(parser) + 1);
                    List<Entry> records = new ArrayList<>();
                    while (parser.nextToken() == JsonToken.START_OBJECT) {
                        records.add(entry(body, parser));
                    }
                    return new Page(
                            records,
                            JsonMapper.shared().readTree(before + body.substring((int) RawJson.start(parser))));
                }
                parser.skipChildren();
            }
            throw Failure.of(reply.foreign());
        } catch (JacksonException notJson) {
            throw Failure.of(reply.foreign());
        }
    }

    private static Entry entry(String body, JsonParser parser) {
        int start = (int) RawJson.start(parser);
        String value = "null";
        String encoding = "json";
        while (parser.nextToken() == JsonToken.PROPERTY_NAME) {
            String name = parser.currentName();
            parser.nextToken();
            switch (name) {
                case "value" -> value = body.substring((int) RawJson.start(parser), (int) RawJson.skipToEnd(parser));
                case "encoding" -> encoding = parser.getString();
                default -> parser.skipChildren();
            }
        }
        return new Entry(body.substring(start, (int) RawJson.start(parser) + 1), value, encoding);
    }
}
