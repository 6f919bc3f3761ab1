package dev.baton.gateway.admin;

import dev.baton.protocol.json.JsonInput;
import dev.baton.protocol.json.JsonSlice;
import dev.baton.protocol.json.UserText;
import dev.baton.protocol.metadata.Topic;
import dev.baton.protocol.metadata.TopicSetting;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the body that creates a topic. The controller checks the config's ranges, since they depend on the factor. */
final class TopicSpecParser {
    private static final String EXAMPLE = "{\"partitions\": 2, \"replication_factor\": 2}";
    private static final List<String> FIELDS = List.of("partitions", "replication_factor", "config");
    private static final List<String> SETTINGS =
            Stream.of(TopicSetting.values()).map(TopicSetting::key).toList();

    private final JsonInput input;
    private final Map<String, Long> config = new TreeMap<>();
    private @Nullable Integer partitions;
    private @Nullable Integer replicationFactor;

    private TopicSpecParser(JsonInput input) {
        this.input = input;
    }

    static TopicAdmin.Spec parse(ByteBuffer body) {
        return JsonInput.read(body, input -> new TopicSpecParser(input).readAll());
    }

    private TopicAdmin.Spec readAll() {
        if (input.atObject()) {
            input.forEachField(this::readField);
        }
        if (!input.atEnd()) {
            throw UserText.invalid("The body must be empty, or one object such as " + EXAMPLE + ".");
        }
        return new TopicAdmin.Spec(partitions, replicationFactor, config);
    }

    private void readField(String name) {
        switch (name) {
            case "partitions" -> partitions = count(name, Topic.MAX_PARTITIONS);
            case "replication_factor" -> replicationFactor = count(name, Short.MAX_VALUE);
            case "config" -> readConfig();
            default ->
                throw SETTINGS.contains(name)
                        ? UserText.invalid("Unknown field '" + name + "'. It is a setting: put it inside 'config'.")
                        : UserText.unknown("field", name, FIELDS);
        }
    }

    private @Nullable Integer count(String name, int max) {
        JsonSlice value = input.take();
        return value.isNull() ? null : (int) UserText.wholeNumber(name, value.text(), 1, max);
    }

    private void readConfig() {
        if (input.atObject()) {
            input.forEachField(this::readSetting);
            return;
        }
        JsonSlice other = input.take();
        if (!other.isNull()) {
            throw other.isNot("'config'", "an object such as {\"retention.ms\": 86400000}");
        }
    }

    /** Kafka's tools write every value as a string, so digits in quotes count as a number. */
    private void readSetting(String key) {
        if (!SETTINGS.contains(key)) {
            throw UserText.unknown("setting", key, SETTINGS);
        }
        config.put(key, UserText.wholeNumber(key, input.take().text(), Long.MIN_VALUE, Long.MAX_VALUE));
    }
}
