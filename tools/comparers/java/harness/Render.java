package sonarremedy;

import java.io.Flushable;
import java.lang.reflect.*;
import java.util.*;
import java.util.stream.BaseStream;

/**
 * Writes out all that can be seen of values, as text that is the same for equal values of different
 * versions.
 */
final class Render {
    private static final char OPEN = '\u0001', CLOSE = '\u0002';
    private static final int MOST_VALUES = 20_000, MOST_DRAWN = 200, LONGEST_TEXT = 50_000;
    private static final ClassValue<List<Field>> FIELDS =
            new ClassValue<List<Field>>() {
                @Override
                protected List<Field> computeValue(Class<?> type) {
                    List<Field> fields = new ArrayList<>(Arrays.asList(type.getDeclaredFields()));
                    fields.removeIf(Field::isSynthetic);
                    fields.sort(Comparator.comparing(Field::getName));
                    fields.forEach(field -> field.setAccessible(true));
                    return fields;
                }
            };

    /** Objects that could not be looked into. */
    final Set<Object> closed = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Job job;
    private final Set<Object> closedBefore;
    private final Map<Object, Integer> seen = new IdentityHashMap<>();
    private final Set<Object> open = Collections.newSetFromMap(new IdentityHashMap<>());
    private final List<Object> samples = new ArrayList<>(Arrays.asList("a", "B", "", 1, -2));
    private int values;

    /** Functions and iterators that are not `closedBefore` are run. Without that set, none is. */
    Render(Job job, Set<Object> closedBefore) {
        this.job = job;
        this.closedBefore = closedBefore;
    }

    /**
     * Marks what callers may or may not rely on. A difference in it is a doubt, and refuses no fix.
     */
    static String subtle(String text) {
        return OPEN + marksRemoved(text) + CLOSE;
    }

    static String plain(String text) {
        return text.indexOf(OPEN) < 0 ? text : text.replaceAll("\u0001[^\u0002]*\u0002", "");
    }

    static String marksRemoved(String text) {
        return text.replace("" + OPEN, "").replace("" + CLOSE, "");
    }

    static List<Field> fields(Class<?> type) {
        return FIELDS.get(type);
    }

    static boolean ofTheJdk(Class<?> type) {
        return !(type.getClassLoader() instanceof Version.Loader);
    }

    static String literal(Object value) {
        if (!(value instanceof String || value instanceof Character)) {
            if (value instanceof Integer || value instanceof Boolean || value instanceof Double)
                return value.toString();
            return value instanceof Long
                    ? value + "L"
                    : value instanceof Float
                            ? value + "f"
                            : value.getClass().getSimpleName() + "(" + value + ")";
        }
        char quote = value instanceof String ? '"' : '\'';
        StringBuilder text = new StringBuilder().append(quote);
        for (char each : value.toString().toCharArray()) {
            int special = ("\n\r\t\\" + quote).indexOf(each);
            if (special >= 0) text.append('\\').append(("nrt\\" + quote).charAt(special));
            else if (each < ' ' || each > '~')
                text.append("\\u").append(Integer.toHexString(0x10000 | each), 1, 5);
            else text.append(each);
        }
        return text.append(quote).toString();
    }

    boolean hasShown(Object value) {
        return seen.containsKey(value);
    }

    String all(Iterable<?> items) {
        StringJoiner text = new StringJoiner(", ");
        for (Object each : items) text.add(of(each));
        return text.toString();
    }

    String of(Object value) {
        if (++values > MOST_VALUES) throw new Probe.OutOfFuel();
        if (value == null) return "null";
        Class<?> type = value.getClass();
        // Text that grows with a number slows every input, so small numbers are tried next.
        if (closedBefore != null
                && value instanceof CharSequence
                && ofTheJdk(type)
                && ((CharSequence) value).length() > LONGEST_TEXT) throw new OutOfMemoryError();
        if (value instanceof String || value instanceof Character || value instanceof Boolean)
            return literal(value);
        if (value instanceof Number && ofTheJdk(type)) return literal(value);
        if (value instanceof Class) return ((Class<?>) value).getName() + ".class";
        if (Proxy.isProxyClass(type) || (value instanceof Enum && ofTheJdk(type)))
            return value.toString();
        if (!open.add(value)) return "(itself)";
        try {
            Integer earlier = seen.putIfAbsent(value, seen.size());
            return inside(value, type)
                    + (earlier == null ? "" : subtle(" (shared " + earlier + ")"));
        } finally {
            open.remove(value);
        }
    }

    private String inside(Object value, Class<?> type) {
        if (type.isArray()) {
            List<Object> items = new ArrayList<>();
            for (int index = 0; index < Array.getLength(value) && index <= MOST_VALUES; index++)
                items.add(Array.get(value, index));
            return type.getSimpleName() + " {" + all(items) + "}";
        }
        if (type.isSynthetic()
                || (type.isAnonymousClass()
                        && !(value instanceof Enum)
                        && !(value instanceof Collection))) return run(value);
        if (!ofTheJdk(type)) {
            if (samples.size() < 9 && !(value instanceof Throwable)) samples.add(value);
            return withFields(value, type);
        }
        String inherited = inherited(value);
        if (inherited != null)
            return value instanceof Throwable
                    ? type.getSimpleName() + inherited
                    : subtle(type.getSimpleName()) + inherited;
        if (value instanceof Optional)
            return "Optional(" + of(((Optional<?>) value).orElse(null)) + ")";
        if (value instanceof Map.Entry)
            return of(((Map.Entry<?, ?>) value).getKey())
                    + ": "
                    + of(((Map.Entry<?, ?>) value).getValue());
        if (value instanceof java.util.concurrent.atomic.AtomicReference)
            return "AtomicReference("
                    + of(((java.util.concurrent.atomic.AtomicReference<?>) value).get())
                    + ")";
        if (value instanceof java.util.regex.Pattern)
            return "Pattern("
                    + literal(value.toString())
                    + ", "
                    + ((java.util.regex.Pattern) value).flags()
                    + ")";
        if (value instanceof Date) return "Date(" + ((Date) value).getTime() + ")";
        String text = value.toString();
        if (type == Object.class) return "Object";
        boolean telling =
                !text.startsWith(type.getName() + "@") && !(value instanceof java.nio.Buffer);
        return telling ? type.getSimpleName() + "(" + literal(text) + ")" : run(value);
    }

    /** What a class of the JDK holds, also where the project extends it. */
    private String inherited(Object value) {
        try {
            if (value instanceof Collection) return "[" + all((Collection<?>) value) + "]";
            if (value instanceof Map) {
                StringJoiner text = new StringJoiner(", ", "{", "}");
                ((Map<?, ?>) value).forEach((key, each) -> text.add(of(key) + ": " + of(each)));
                return text.toString();
            }
        } catch (ConcurrentModificationException stale) {
            return "(a stale view)";
        }
        if (!(value instanceof Throwable)) return null;
        Throwable error = (Throwable) value;
        String rest =
                (error.getCause() == null ? "" : ", " + of(error.getCause()))
                        + (error.getSuppressed().length == 0
                                ? ""
                                : subtle(of(error.getSuppressed())));
        return "(" + (Call.raisedByTheJdk(error) ? "" : of(error.getMessage())) + rest + ")";
    }

    private String withFields(Object value, Class<?> type) {
        StringJoiner text = new StringJoiner(", ", "{", "}");
        Class<?> owner = type;
        for (; !ofTheJdk(owner); owner = owner.getSuperclass()) {
            for (Field field : fields(owner)) {
                if (Modifier.isStatic(field.getModifiers())) continue;
                if (!job.ignoredFields.isEmpty()
                        && job.ignoredFields.contains(owner.getName() + "." + field.getName()))
                    continue;
                try {
                    text.add(field.getName() + "=" + of(field.get(value)));
                } catch (IllegalAccessException impossible) {
                    throw new IllegalStateException(impossible);
                }
            }
        }
        if (value instanceof Enum)
            return ((Enum<?>) value).getDeclaringClass().getSimpleName()
                    + "."
                    + ((Enum<?>) value).name()
                    + (text.length() > 2 ? text : "");
        String inherited =
                owner.getSuperclass() == null || owner.getName().equals("java.lang.Record")
                        ? ""
                        : inherited(value);
        if (inherited == null) closed.add(value);
        return type.getSimpleName()
                + (inherited == null ? "" : inherited)
                + (text.length() > 2 || "".equals(inherited) ? text : "");
    }

    /** Something that shows itself only when it is used. */
    private String run(Object value) {
        if (closedBefore != null && !closedBefore.contains(value)) {
            Object source =
                    value instanceof BaseStream ? ((BaseStream<?, ?>) value).iterator() : value;
            String text = source instanceof Iterator ? drawn((Iterator<?>) source) : applied(value);
            if (text != null) return text;
        }
        closed.add(value);
        return value instanceof Flushable ? "(a stream)" : "(an object)";
    }

    private String drawn(Iterator<?> iterator) {
        StringJoiner text = new StringJoiner(", ", "yields [", "]");
        try {
            for (int left = MOST_DRAWN; left > 0 && iterator.hasNext(); left--)
                text.add(of(iterator.next()));
        } catch (RuntimeException error) {
            text.add("throws " + of(error));
        }
        return text.toString();
    }

    private String applied(Object function) {
        List<Method> methods = new ArrayList<>();
        for (Class<?> type : function.getClass().getInterfaces())
            Collections.addAll(methods, type.getMethods());
        methods.removeIf(
                each ->
                        !Modifier.isAbstract(each.getModifiers())
                                || each.getName().equals("equals"));
        if (methods.size() != 1 || open.size() > 6) return null;
        Method method = methods.get(0);
        method.setAccessible(true);
        StringJoiner text = new StringJoiner(", ", "function {", "}").setEmptyValue("");
        List<Object> given = new ArrayList<>(samples);
        for (int first = 0; first < (method.getParameterCount() == 0 ? 1 : given.size()); first++) {
            Object[] arguments = new Object[method.getParameterCount()];
            for (int index = 0; index < arguments.length; index++)
                arguments[index] = given.get((first + index) % given.size());
            try {
                text.add(first + ": " + of(method.invoke(function, arguments)));
            } catch (InvocationTargetException thrown) {
                Call.passOnError(thrown);
                if (!(thrown.getCause() instanceof ClassCastException))
                    text.add(first + ": throws " + of(thrown.getCause()));
            } catch (IllegalAccessException | IllegalArgumentException unfit) {
                // Another sample may fit.
            }
        }
        return text.length() == 0 ? null : text.toString();
    }
}
