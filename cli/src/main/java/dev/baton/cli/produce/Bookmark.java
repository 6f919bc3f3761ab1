package dev.baton.cli.produce;

/**
 * How far the load of a file has come.
 *
 * @param load the random start of its idempotency keys
 * @param fingerprint covers every request of the load, and so both the file and the options that it is read with
 * @param batches how many are confirmed. The next may have been written too.
 */
record Bookmark(
        String load,
        String file,
        Target target,
        String fingerprint,
        int batches,
        long records,
        long lastLine,
        boolean complete,
        long savedAtMillis) {

    Bookmark advanced(Account account, boolean last) {
        return new Bookmark(
                load,
                file,
                target,
                fingerprint,
                batches + 1,
                account.written(),
                account.lastLine(),
                last,
                System.currentTimeMillis());
    }
}
