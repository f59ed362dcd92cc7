import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.Future;
import java.util.stream.BaseStream;

/** Runs a driver, and records what its calls do. It gets the driver's package. `calls.py` gives the form. */
class FixWitness {
    private static final int DEEPEST = 8;
    private static final int MOST_ITEMS = 500;
    private static final List<String> RENAMED = Arrays.asList(System.getenv("FIX_DRIVER_RENAMED").split(" "));
    private static final ByteArrayOutputStream PRINTED = new ByteArrayOutputStream();
    private static final List<Class<?>> WIDENING =
            Arrays.<Class<?>>asList(byte.class, short.class, int.class, long.class, float.class, double.class);
    private static OutputStream record;

    public static void main(String[] none) throws IOException {
        record = new FileOutputStream(System.getenv("FIX_DRIVER_RECORD"));
        System.setOut(new PrintStream(PRINTED, true, "UTF-8"));
        System.setErr(new PrintStream(PRINTED, true, "UTF-8") {
            @Override
            public void write(byte[] bytes, int start, int length) {
                super.write("[stderr]".getBytes(), 0, 8);
                super.write(bytes, start, length);
            }
        });
        note("^", "");
        try {
            FixDriver.drive();
            note(".", "");
        } catch (Throwable error) {
            note("!", error.toString());
        }
        Runtime.getRuntime().halt(0);
    }

    /** The target is an object, or a class for a static method and for `new`. Private members can be called too. */
    @SuppressWarnings("unchecked")
    static <T> T see(Object target, String name, Object... given) throws Exception {
        Object[] arguments = given == null ? new Object[] {null} : given;
        // Java passes a lone array of another type as the arguments themselves.
        arguments = arguments.getClass() == Object[].class ? arguments : new Object[] {arguments};
        Executable callee = choose(target, name, arguments);
        callee.setAccessible(true);
        Set<Object> held = identities();
        String before = written(target, name, arguments, held);
        Map<Object, String> texts = new IdentityHashMap<>();
        held.forEach(each -> texts.put(each, show(each, identities(), identities())));
        note(">", (name.equals("new") ? callee.getDeclaringClass().getSimpleName() : name) + " " + before);
        PRINTED.reset();
        Object result = null;
        String failed = null;
        String kind = "";
        try {
            result = callee instanceof Method
                    ? ((Method) callee).invoke(target, arguments)
                    : ((Constructor<?>) callee).newInstance(arguments);
            kind = result == null ? "" : nameOf(result.getClass());
            result = settled(result);
        } catch (InvocationTargetException thrown) {
            failed = failure(thrown.getCause());
        } catch (RuntimeException | java.util.concurrent.ExecutionException thrown) {
            failed = failure(thrown);
        }
        String printed = PRINTED.toString("UTF-8");
        Set<Object> known = identities();
        String after = written(target, name, arguments, known);
        String value = (known.contains(result) ? "the caller's own " : "") + show(result, identities(), identities());
        // The caller may still hold what the call took out of an argument.
        Set<String> dropped = new TreeSet<>();
        texts.forEach((each, text) -> {
            String now = known.contains(each) || each instanceof Map.Entry ? text : show(each, identities(), identities());
            dropped.add(now.equals(text) ? "" : " and changes " + text + " to " + now);
        });
        note("<", (failed == null ? value : failed)
                + (after.equals(before) ? "" : " and leaves " + after)
                + String.join("", dropped)
                + (printed.isEmpty() ? "" : " and prints \"" + printed + "\""));
        note("~", kind);
        return (T) result;
    }

    private static Object settled(Object result) throws Exception {
        Object value = result instanceof Future ? ((Future<?>) result).get() : result;
        value = value instanceof BaseStream ? ((BaseStream<?, ?>) value).iterator() : value;
        if (!(value instanceof Iterator)) {
            return value;
        }
        List<Object> items = new ArrayList<>();
        for (Iterator<?> each = (Iterator<?>) value; each.hasNext() && items.size() < MOST_ITEMS; ) {
            items.add(each.next());
        }
        return items;
    }

    private static String failure(Throwable error) {
        boolean crashed = error instanceof ClassCastException
                || (error instanceof NullPointerException && error.getMessage() == null);
        return crashed ? "crashes with " + nameOf(error.getClass()) : "throws " + show(error, identities(), identities());
    }

    private static Executable choose(Object target, String name, Object[] arguments) {
        Class<?> type = target instanceof Class ? (Class<?>) target : target.getClass();
        List<Executable> all = new ArrayList<>();
        if (name.equals("new")) {
            all.addAll(Arrays.asList(type.getDeclaredConstructors()));
        }
        for (Class<?> holder = type; holder != null && !isJdk(holder); holder = holder.getSuperclass()) {
            all.addAll(Arrays.asList(holder.getDeclaredMethods()));
        }
        for (Class<?> holder = type; holder != null; holder = holder.getSuperclass()) {
            for (Class<?> face : holder.getInterfaces()) {
                all.addAll(Arrays.asList(face.getMethods()));
            }
        }
        all.addAll(Arrays.asList(type.getMethods()));
        all.removeIf(each -> each instanceof Method && (((Method) each).isBridge() || !each.getName().equals(name)));
        all.removeIf(each -> distance(each, arguments) < 0);
        if (all.isEmpty()) {
            throw new IllegalArgumentException("`see` finds no " + name + " in " + type.getName() + " for these arguments");
        }
        // Reflection lists members in no fixed order.
        all.sort(Comparator.<Executable>comparingInt(each -> distance(each, arguments))
                .thenComparing(each -> Arrays.toString(each.getParameterTypes())));
        if (all.get(0).getDeclaringClass().getName().contains("FixDriver")) {
            throw new IllegalArgumentException("`see` takes no method that the driver defines");
        }
        return all.get(0);
    }

    /** Negative if the arguments do not fit. */
    private static int distance(Executable callee, Object[] arguments) {
        Class<?>[] types = callee.getParameterTypes();
        int sum = types.length == arguments.length ? 0 : -1;
        for (int i = 0; i < types.length && sum >= 0; i++) {
            Class<?> given = arguments[i] == null ? null : arguments[i].getClass();
            Class<?> plain = given == null ? null : java.lang.invoke.MethodType.methodType(given).unwrap().returnType();
            int widened = WIDENING.contains(plain) ? WIDENING.indexOf(types[i]) - WIDENING.indexOf(plain) : -1;
            if (widened > 0) {
                sum += widened;
            } else if (types[i].isInstance(arguments[i]) || (given == null && !types[i].isPrimitive())) {
                sum += types[i] == Object.class ? 30 : types[i] == given ? 10 : 20;
            } else if (types[i] != plain) {
                sum = -1;
            }
        }
        return sum;
    }

    private static String written(Object target, String name, Object[] arguments, Set<Object> known) {
        StringJoiner parts = new StringJoiner(", ", show(target, known, identities()) + "." + name + "(", ")");
        for (Object each : arguments) {
            parts.add(show(each, known, identities()));
        }
        return parts.toString();
    }

    /** `known` gathers the mutable objects, so that a later value can be seen to share one. */
    private static String show(Object value, Set<Object> known, Set<Object> above) {
        if (value instanceof CharSequence || value instanceof StringWriter || value instanceof ByteArrayOutputStream) {
            return "\"" + value.toString().replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
        }
        if (value == null || value instanceof Number || value instanceof Boolean || value instanceof Character) {
            return value instanceof Character ? "'" + value + "'" : value + (value instanceof Long ? "L" : "");
        }
        if (value instanceof Class || value instanceof Enum) {
            return value instanceof Class ? nameOf((Class<?>) value) : ((Enum<?>) value).name();
        }
        if (above.size() > DEEPEST || !above.add(value)) {
            return "...";
        }
        known.add(value);
        Collection<?> items = itemsOf(value);
        StringJoiner parts = new StringJoiner(", ");
        for (Object item : items == null ? Collections.emptyList() : items) {
            parts.add(show(item, known, above));
        }
        Class<?> type = value.getClass();
        for (; !isJdk(type) && !type.isSynthetic(); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                boolean skipped = Modifier.isStatic(field.getModifiers()) || RENAMED.contains(field.getName());
                Object held = skipped || field.isSynthetic() ? null : read(field, value);
                if (held != null) {
                    parts.add(field.getName() + "=" + show(held, known, above));
                }
            }
        }
        above.remove(value);
        if (items != null && isJdk(value.getClass()) && !(value instanceof Throwable)) {
            return "[" + parts + "]";
        }
        boolean opaque = items == null && isJdk(value.getClass()) && !type.isSynthetic();
        return nameOf(value.getClass()) + "{" + (opaque ? value.toString().replaceAll("@[0-9a-f]+", "") : parts) + "}";
    }

    private static Collection<?> itemsOf(Object value) {
        if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int i = 0; i < Array.getLength(value); i++) {
                items.add(Array.get(value, i));
            }
            return items;
        }
        if (value instanceof Throwable) {
            Throwable error = (Throwable) value;
            return error.getCause() == null
                    ? Collections.singletonList(error.getMessage())
                    : Arrays.asList(error.getMessage(), error.getCause());
        }
        if (value instanceof Map.Entry) {
            return Arrays.asList(((Map.Entry<?, ?>) value).getKey(), ((Map.Entry<?, ?>) value).getValue());
        }
        if (value instanceof Optional) {
            return Collections.singletonList(((Optional<?>) value).orElse(null));
        }
        return value instanceof Map ? ((Map<?, ?>) value).entrySet() : value instanceof Collection ? (Collection<?>) value : null;
    }

    private static Object read(Field field, Object holder) {
        try {
            field.setAccessible(true);
            return field.get(holder);
        } catch (IllegalAccessException | RuntimeException closed) {
            return "?";
        }
    }

    private static boolean isJdk(Class<?> type) {
        return type.isArray() || type.getClassLoader() != FixWitness.class.getClassLoader();
    }

    private static String nameOf(Class<?> type) {
        return type.isSynthetic() || type.isAnonymousClass() ? "function" : type.getSimpleName();
    }

    private static Set<Object> identities() {
        return Collections.newSetFromMap(new IdentityHashMap<Object, Boolean>());
    }

    private static void note(String mark, String text) throws IOException {
        record.write((mark + text.replace("\n", "\\n") + "\n").getBytes("UTF-8"));
    }
}
