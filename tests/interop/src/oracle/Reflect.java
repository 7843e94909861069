package oracle;

import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;

/** Reaches members of Kafka's classes that differ between releases. */
public final class Reflect {
    private Reflect() { }

    /** Calls the public method with this name that takes the arguments. A class as the target calls a static one. */
    public static Object call(Object target, String name, Object... arguments) {
        Class<?> type = target instanceof Class<?> given ? given : target.getClass();
        Method method = Arrays.stream(type.getMethods()).filter(each -> each.getName().equals(name) && takes(each, arguments)).findFirst()
            .orElseThrow(() -> new IllegalStateException(type.getName() + " has no method " + name + " for " + Arrays.toString(arguments)));
        try {
            return method.invoke(target, arguments);
        } catch (ReflectiveOperationException failure) {
            throw unwrap(failure);
        }
    }

    public static Object create(Class<?> type, Object... arguments) {
        Constructor<?> constructor = Arrays.stream(type.getConstructors()).filter(each -> takes(each, arguments)).findFirst()
            .orElseThrow(() -> new IllegalStateException(type.getName() + " has no constructor for " + Arrays.toString(arguments)));
        try {
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException failure) {
            throw unwrap(failure);
        }
    }

    /** The value of a field, if this release has it. A class as the target reads a static one. */
    public static Optional<Object> field(Object target, String name) {
        try {
            Field field = (target instanceof Class<?> given ? given : target.getClass()).getDeclaredField(name);
            field.setAccessible(true);
            return Optional.of(field.get(target));
        } catch (NoSuchFieldException absent) {
            return Optional.empty();
        } catch (IllegalAccessException failure) {
            throw unwrap(failure);
        }
    }

    private static boolean takes(Executable member, Object[] arguments) {
        Class<?>[] parameters = member.getParameterTypes();
        boolean fits = parameters.length == arguments.length;
        for (int index = 0; fits && index < parameters.length; index++) {
            fits = parameters[index].isPrimitive() || parameters[index].isInstance(arguments[index]);
        }
        return fits;
    }

    private static RuntimeException unwrap(ReflectiveOperationException failure) {
        return new IllegalStateException(failure instanceof InvocationTargetException ? failure.getCause() : failure);
    }
}
