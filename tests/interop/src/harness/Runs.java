package harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Says when a suite runs. The {@code run} script reads it from the source, so keep it on one line. */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.SOURCE)
public @interface Runs {
    Tier tier();

    /** The first release line, such as "3.9", that the suite compiles and runs against. */
    String since() default "";

    /** The last such line. */
    String until() default "";
}
