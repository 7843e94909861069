package harness;

/** A class in {@code suites}, marked with {@link Runs}, that declares its cases with {@link Scope#test}. */
public interface Suite {
    void run(Scope suite) throws Exception;
}
