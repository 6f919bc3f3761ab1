package dev.baton.cli.exit;

/** Ends a command with a message for its user and no stack trace. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int UNREACHABLE = 3;

    private final int exitCode;

    private Failure(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }

    public static Failure of(String message) {
        return new Failure(1, message);
    }

    public static Failure usage(String message) {
        return new Failure(2, message);
    }

    public static Failure unreachable(String message) {
        return new Failure(UNREACHABLE, message);
    }

    public Failure reworded(String message) {
        return new Failure(exitCode, message);
    }

    public boolean isUnreachable() {
        return exitCode == UNREACHABLE;
    }

    public int exitCode() {
        return exitCode;
    }
}
