package harness;

/** Which runs include a suite. */
public enum Tier {
    /** Every run, CI's too. */
    QUICK,
    /** {@code run VERSION all} and the matrix. */
    FULL,
    /** Only a run that names it: suites that rewrite fixtures, for example. */
    MANUAL
}
