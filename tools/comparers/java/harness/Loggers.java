package sonarremedy;

import java.lang.reflect.Proxy;
import java.util.regex.Matcher;

/**
 * Stands in for SLF4J's factory, whose loggers read files and the clock. These write each message
 * as error output.
 */
public final class Loggers {
    public static Object getLogger(Class<?> owner) throws ClassNotFoundException {
        return logger(owner.getName(), owner.getClassLoader());
    }

    public static Object getLogger(String name) throws ClassNotFoundException {
        return logger(name, Thread.currentThread().getContextClassLoader());
    }

    private static Object logger(String name, ClassLoader loader) throws ClassNotFoundException {
        return Proxy.newProxyInstance(
                loader,
                new Class<?>[] {loader.loadClass("org.slf4j.Logger")},
                (proxy, method, given) -> {
                    if (method.getReturnType() == boolean.class) return true;
                    if (method.getReturnType() == String.class) return name;
                    if (method.getReturnType() != void.class)
                        throw new LinkageError(method.getName());
                    String message = String.valueOf(given[0]);
                    Object[] values =
                            given.length == 2 && given[1] instanceof Object[]
                                    ? (Object[]) given[1]
                                    : java.util.Arrays.copyOfRange(given, 1, given.length);
                    for (Object value : values) {
                        if (value instanceof Throwable)
                            message += " with the stack trace of " + value;
                        else if (value != null && value.getClass().isArray())
                            message +=
                                    " with " + java.util.Arrays.deepToString(new Object[] {value});
                        else
                            message =
                                    message.replaceFirst(
                                            "\\{}",
                                            Matcher.quoteReplacement(
                                                    String.valueOf(value).replace("{}", "{\0}")));
                    }
                    System.err.println(
                            name + " " + method.getName() + " " + message.replace("{\0}", "{}"));
                    return null;
                });
    }
}
