package dev.baton.cli.produce;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.http.Urls;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The bookmarks of one topic name: a file for each input file and topic id. */
final class Bookmarks {
    private final Path folder;

    Bookmarks(Path stateDir, String topic) {
        folder = stateDir.resolve("loads").resolve(Urls.encode(topic));
    }

    static Path defaultStateDir() {
        String state = System.getenv().getOrDefault("XDG_STATE_HOME", "");
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        return (state.isEmpty() ? Path.of(home, ".local", "state") : Path.of(state)).resolve("baton");
    }

    /** The last load of this file, or of the same records under another name. One into this very topic comes first. */
    Optional<Bookmark> find(String file, String fingerprint, Target target) {
        return all().stream()
                .filter(mark -> mark.file().equals(file) || mark.fingerprint().equals(fingerprint))
                .max(Comparator.comparing((Bookmark mark) -> mark.target().id().equals(target.id()))
                        .thenComparing(mark -> mark.file().equals(file))
                        .thenComparing(Bookmark::savedAtMillis));
    }

    /** Returns the bookmark that a load from the start replaces. A damaged one is of no use to anyone. */
    Optional<Bookmark> own(String file, Target target) {
        try {
            return read(path(file, target));
        } catch (Failure damaged) {
            return Optional.empty();
        }
    }

    void save(Bookmark mark) throws IOException {
        Path next = Files.createDirectories(folder).resolve(mark.load() + ".next");
        Files.write(
                next,
                JsonMapper.shared().writeValueAsBytes(mark),
                StandardOpenOption.CREATE,
                StandardOpenOption.TRUNCATE_EXISTING,
                StandardOpenOption.DSYNC);
        Files.move(next, path(mark.file(), mark.target()), StandardCopyOption.ATOMIC_MOVE);
        // A power loss may take later bookmarks, which only repeats requests. The first holds their keys.
        if (mark.batches() == 0) {
            try (FileChannel entries = FileChannel.open(folder)) {
                entries.force(true);
            }
        }
    }

    void delete(Bookmark mark) throws IOException {
        Files.deleteIfExists(path(mark.file(), mark.target()));
    }

    private Path path(String file, Target target) {
        return folder.resolve(UUID.nameUUIDFromBytes((target.id() + file).getBytes(UTF_8)) + ".json");
    }

    private List<Bookmark> all() {
        List<Bookmark> marks = new ArrayList<>();
        try (Stream<Path> files = Files.list(folder)) {
            files.filter(path -> path.toString().endsWith(".json"))
                    .forEach(path -> read(path).ifPresent(marks::add));
            return marks;
        } catch (NoSuchFileException none) {
            return marks;
        } catch (IOException unreadable) {
            throw Failure.of("Cannot resume, because " + folder + " cannot be read: " + unreadable);
        }
    }

    private static Optional<Bookmark> read(Path path) {
        try {
            return Optional.of(JsonMapper.shared().readValue(Files.readAllBytes(path), Bookmark.class));
        } catch (NoSuchFileException none) {
            return Optional.empty();
        } catch (IOException | JacksonException damaged) {
            throw Failure.of(
                    "Cannot resume, because " + path + " is damaged or cannot be read. Deleting it forgets that load.");
        }
    }
}
