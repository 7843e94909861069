package live;

import harness.Check;
import harness.Child;
import harness.Scope;

/** Commands that run with {@code --follow}. */
public final class Followers {
    private Followers() { }

    /** Returns once it has caught up. */
    public static Child start(Scope scope, Object... arguments) throws Exception {
        Child follower = scope.kraftlog(arguments, "--follow").start();
        awaitNote(follower, "following");
        return follower;
    }

    public static void awaitNote(Child follower, String words) throws Exception {
        Check.eventually("a note with '" + words + "'", () -> follower.stderr().contains(words) || !follower.isAlive());
        Check.contains(follower.stderr(), words);
    }

    public static void awaitOutput(Child follower, String words) throws Exception {
        Check.eventually("output with '" + words + "'", () -> follower.stdout().contains(words) || !follower.isAlive());
        Check.that(follower.isAlive(), "the follower ended: " + follower.stderr());
    }
}
