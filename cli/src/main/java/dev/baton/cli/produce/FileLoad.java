package dev.baton.cli.produce;

import dev.baton.cli.exit.Failure;
import dev.baton.cli.input.InputOptions;
import dev.baton.cli.produce.Account.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.UUID;

/** Checks a whole file, then writes it, and keeps a bookmark from which another run can go on. */
final class FileLoad {
    /** How long a partition remembers an idempotency key, by default. */
    private static final Duration KEYS_LAST = Duration.ofDays(7);

    private final Target target;
    private final Bookmarks bookmarks;
    private final Account account;
    private final Progress progress;
    private volatile boolean resumable;
    private boolean keepsBookmarks = true;

    FileLoad(Target target, Bookmarks bookmarks, Account account, Progress progress) {
        this.target = target;
        this.bookmarks = bookmarks;
        this.account = account;
        this.progress = progress;
    }

    boolean isResumable() {
        return resumable;
    }

    void run(Path path, InputOptions input, Sender sender, boolean resume) throws IOException {
        String name = path.toRealPath().toString();
        Optional<Bookmark> replaced = resume ? Optional.empty() : bookmarks.own(name, target);
        if (replaced.isPresent() && replaced.get().complete()) {
            // Else, were this run killed during its check, --resume would take it for complete.
            bookmarks.delete(replaced.get());
        } else if (replaced.isPresent()) {
            progress.note(
                    "An earlier load of this file was interrupted. Without --resume, this one starts from the top.");
        }
        CheckedFile file = new CheckedFile(path, input, target, progress);
        Optional<Bookmark> earlier = resume ? toResume(name, file) : Optional.empty();
        Bookmark mark = earlier.orElseGet(() -> new Bookmark(
                UUID.randomUUID().toString(),
                name,
                target,
                file.fingerprint(),
                0,
                0,
                0,
                file.batches() == 0,
                System.currentTimeMillis()));
        if (mark.complete()) {
            return;
        }
        save(mark);
        int first = mark.batches();
        try (Feed feed = file.readAgain()) {
            for (int number = 0; number < file.batches(); number++) {
                Batch batch = file.next(feed, number);
                if (number >= first) {
                    boolean inDoubt = earlier.isPresent() && number == first;
                    sender.send(batch, mark.load(), number, inDoubt ? Outcome.UNKNOWN : Outcome.NOT_WRITTEN);
                    mark = mark.advanced(account, number == file.batches() - 1);
                    save(mark);
                }
                progress.show("Writing", (double) account.written() / file.records(), account.written());
            }
        }
    }

    private Optional<Bookmark> toResume(String name, CheckedFile file) {
        Optional<Bookmark> found = bookmarks.find(name, file.fingerprint(), target);
        if (found.isEmpty()) {
            progress.note("No earlier load of this file is on record here, so it starts from the top.");
            return found;
        }
        Bookmark mark = found.get();
        Instant saved = Instant.ofEpochMilli(mark.savedAtMillis()).truncatedTo(ChronoUnit.SECONDS);
        objection(mark, file, saved).ifPresent(objection -> {
            throw Failure.of(("Cannot resume: %s. That load confirmed %d records, up to line %d, at %s%s. "
                            + "Without --resume, the whole file is written.")
                    .formatted(
                            objection,
                            mark.records(),
                            mark.lastLine(),
                            saved,
                            mark.complete() ? "" : ", and may have written one request more"));
        });
        if (mark.complete()) {
            progress.note("The load of this file was completed at " + saved + ".");
        }
        if (target.isHidden() || mark.target().isHidden()) {
            progress.note("Without the right to read the topic, there is no check that it is still the same.");
        }
        account.writtenEarlier(mark.records(), mark.lastLine());
        return found;
    }

    private Optional<String> objection(Bookmark mark, CheckedFile file, Instant saved) {
        if (!mark.fingerprint().equals(file.fingerprint())) {
            return Optional.of("the file has changed since the earlier load, or is read with other options");
        }
        if (mark.complete() && mark.target().id().equals(target.id())) {
            return Optional.empty();
        }
        if (!mark.complete() && saved.plus(KEYS_LAST).isBefore(Instant.now())) {
            return Optional.of("after 7 days the topic no longer knows whether it got the last request");
        }
        return target.changeSince(mark.target());
    }

    /** A home that is read-only, as in many containers, is no reason to refuse a load. */
    private void save(Bookmark mark) {
        if (keepsBookmarks) {
            try {
                bookmarks.save(mark);
                resumable = true;
            } catch (IOException failed) {
                keepsBookmarks = false;
                resumable = false;
                progress.note("This load cannot be resumed, because its bookmark cannot be saved (" + failed
                        + "). Name another folder with --state-dir.");
            }
        }
    }
}
