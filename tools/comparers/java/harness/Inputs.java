package sonarremedy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Collectors;

/** Builds objects as a caller could, from a tape, and writes down the Java that does the same. */
final class Inputs {
    private static final int DEEPEST = 5, MOST_OBJECTS = 30, MOST_STATEMENTS = 20;
    private static final List<Class<?>> CLASSES =
            Arrays.asList(String.class, Integer.class, Object.class, Number.class, Long.class);

    static final class Value {
        final Object object;
        final String code;

        Value(Object object, String code) {
            this.object = object;
            this.code = code;
        }
    }

    /** With the name of the type. */
    static final class Unbuildable extends RuntimeException {
        Unbuildable(Class<?> type) {
            super(type.getSimpleName(), null, false, false);
        }
    }

    final Tape tape;
    final List<String> statements = new ArrayList<>();
    final List<Value> built = new ArrayList<>();

    /** What stand-ins and streams were asked and told. */
    final List<String> calls;

    private final Job job;
    private final Version.Loader loader;
    private final Scalars scalars;
    private final Map<String, Type> variables = new HashMap<>();
    private int depth, names;

    Inputs(Job job, Version.Loader loader, Tape tape, List<String> calls) {
        this.job = job;
        this.loader = loader;
        this.tape = tape;
        this.calls = calls;
        scalars = new Scalars(job, tape);
    }

    List<Value> arguments(Executable callee) {
        Type[] generic = callee.getGenericParameterTypes();
        List<Value> values = new ArrayList<>();
        for (Type type :
                generic.length == callee.getParameterCount() ? generic : callee.getParameterTypes())
            values.add(maybeNull(type, 9));
        return values;
    }

    static Object[] objects(List<Value> values) {
        return values.stream().map(each -> each.object).toArray();
    }

    static String listed(List<Value> values) {
        return values.stream().map(each -> each.code).collect(Collectors.joining(", "));
    }

    Value maybeNull(Type type, int rarity) {
        if (raw(type).isPrimitive()) return of(type);
        try {
            if (depth < DEEPEST && names < MOST_OBJECTS && !tape.oneIn(rarity * (depth + 1)))
                return of(type);
        } catch (Unbuildable unbuildable) {
            if (depth == 0 && !tape.oneIn(4)) throw unbuildable;
        }
        return new Value(null, "null");
    }

    Value of(Type given) {
        Type type = resolved(given);
        Class<?> raw = raw(type);
        Object scalar = scalars.of(raw);
        if (scalar != null) return new Value(scalar, Render.literal(scalar));
        if (raw.isEnum() && raw.getEnumConstants().length > 0) {
            Enum<?> constant = (Enum<?>) tape.among(Arrays.asList(raw.getEnumConstants()));
            return new Value(constant, raw.getSimpleName() + "." + constant.name());
        }
        List<Value> fitting =
                built.stream()
                        .filter(each -> raw.isInstance(each.object))
                        .collect(Collectors.toList());
        if (!fitting.isEmpty() && !(type instanceof ParameterizedType) && tape.oneIn(4))
            return tape.among(fitting);
        if (raw == Object.class || raw == Comparable.class || raw == Serializable.class) {
            if (depth == 0 && !fitting.isEmpty() && tape.below(4) > 0)
                return of(fitting.get(fitting.size() - 1).object.getClass());
            return of(
                    tape.among(
                            Arrays.<Class<?>>asList(
                                    String.class,
                                    int.class,
                                    String.class,
                                    double.class,
                                    boolean.class)));
        }
        depth++;
        try {
            Value value =
                    raw.isArray() ? array(type) : Render.ofTheJdk(raw) ? ofTheJdk(type, raw) : null;
            return value != null ? value : made(type, raw);
        } finally {
            depth--;
        }
    }

    private Type resolved(Type type) {
        if (type instanceof WildcardType) {
            WildcardType wildcard = (WildcardType) type;
            return resolved(
                    wildcard.getLowerBounds().length > 0
                            ? wildcard.getLowerBounds()[0]
                            : wildcard.getUpperBounds()[0]);
        }
        if (!(type instanceof TypeVariable)) return type;
        Class<?> bound = raw(((TypeVariable<?>) type).getBounds()[0]);
        return variables.getOrDefault(
                type.getTypeName(), bound.isAssignableFrom(String.class) ? String.class : bound);
    }

    private Class<?> raw(Type given) {
        Type type = resolved(given);
        if (type instanceof GenericArrayType)
            return Array.newInstance(raw(((GenericArrayType) type).getGenericComponentType()), 0)
                    .getClass();
        return (Class<?>)
                (type instanceof ParameterizedType
                        ? ((ParameterizedType) type).getRawType()
                        : type);
    }

    private Type parameter(Type type, int index) {
        return type instanceof ParameterizedType
                ? resolved(((ParameterizedType) type).getActualTypeArguments()[index])
                : String.class;
    }

    private List<Value> several(Type type) {
        List<Value> values = new ArrayList<>();
        for (int left = new int[] {0, 1, 1, 2, 2, 3, 3, 6}[tape.below(8)]; left > 0; left--)
            values.add(maybeNull(type, 20));
        return values;
    }

    private Value array(Type type) {
        Type element =
                type instanceof GenericArrayType
                        ? ((GenericArrayType) type).getGenericComponentType()
                        : raw(type).getComponentType();
        List<Value> values = several(element);
        Object array = Array.newInstance(raw(element), values.size());
        for (int index = 0; index < values.size(); index++)
            Array.set(array, index, values.get(index).object);
        return new Value(array, "new " + raw(type).getSimpleName() + " {" + listed(values) + "}");
    }

    @SuppressWarnings("unchecked")
    private Value ofTheJdk(Type type, Class<?> raw) {
        if (raw == Class.class) {
            Class<?> chosen = tape.among(CLASSES);
            return new Value(chosen, chosen.getSimpleName() + ".class");
        }
        if (raw == Locale.class)
            return tape.oneIn(2)
                    ? new Value(Locale.GERMANY, "Locale.GERMANY")
                    : new Value(Locale.US, "Locale.US");
        if (raw == java.nio.charset.Charset.class) return new Value(UTF_8, "UTF_8");
        if (raw == Optional.class) {
            Value inner = maybeNull(parameter(type, 0), 2);
            return new Value(
                    Optional.ofNullable(inner.object), "Optional.ofNullable(" + inner.code + ")");
        }
        for (Collection<Object> empty :
                Arrays.<Collection<Object>>asList(
                        new ArrayList<>(), new LinkedHashSet<>(), new LinkedList<>())) {
            if (raw.isInstance(empty) || raw == Iterator.class) {
                List<Value> values = several(parameter(type, 0));
                Collections.addAll(empty, objects(values));
                String code =
                        "new "
                                + empty.getClass().getSimpleName()
                                + "<>(asList("
                                + listed(values)
                                + "))";
                return raw == Iterator.class
                        ? new Value(empty.iterator(), code + ".iterator()")
                        : new Value(empty, code);
            }
        }
        if (raw.isAssignableFrom(LinkedHashMap.class) || raw == Properties.class) {
            Map<Object, Object> map =
                    raw == Properties.class ? new Properties() : new LinkedHashMap<>();
            List<Value> items = new ArrayList<>();
            for (Value key : several(parameter(type, 0))) {
                Value value = maybeNull(parameter(type, 1), 5);
                if (key.object == null || (value.object == null && raw == Properties.class))
                    continue;
                map.put(key.object, value.object);
                Collections.addAll(items, key, value);
            }
            return new Value(
                    map, (raw == Properties.class ? "properties(" : "map(") + listed(items) + ")");
        }
        return ofText(raw);
    }

    private Value ofText(Class<?> raw) {
        if (raw == PrintWriter.class || raw.isAssignableFrom(StringWriter.class)) {
            StringWriter sink = new StringWriter();
            Value named = named(sink, StringWriter.class, "new StringWriter()");
            return raw == PrintWriter.class
                    ? named(new PrintWriter(sink), raw, "new PrintWriter(" + named.code + ")")
                    : named;
        }
        if (raw == PrintStream.class || raw.isAssignableFrom(ByteArrayOutputStream.class)) {
            ByteArrayOutputStream sink = new ByteArrayOutputStream();
            Value named = named(sink, ByteArrayOutputStream.class, "new ByteArrayOutputStream()");
            return raw == PrintStream.class
                    ? named(new PrintStream(sink), raw, "new PrintStream(" + named.code + ")")
                    : named;
        }
        if (raw.isInterface()) return null;
        String text = scalars.text();
        for (Object made :
                Arrays.asList(
                        new StringBuilder(text),
                        new StringBuffer(text),
                        new RuntimeException(text),
                        new IOException(text),
                        new File(text))) {
            if (raw.isInstance(made))
                return named(
                        made,
                        raw,
                        "new "
                                + made.getClass().getSimpleName()
                                + "("
                                + Render.literal(text)
                                + ")");
        }
        throw new Unbuildable(raw);
    }

    private Value named(Object object, Class<?> type, String code) {
        String simple = type.getSimpleName();
        Value value =
                new Value(
                        object,
                        Character.toLowerCase(simple.charAt(0)) + simple.substring(1) + ++names);
        statements.add(value.code + " = " + code);
        built.add(value);
        return value;
    }

    private Value made(Type type, Class<?> raw) {
        Map<String, Type> bound = new HashMap<>();
        for (int index = 0; index < raw.getTypeParameters().length; index++)
            bound.put(raw.getTypeParameters()[index].getName(), parameter(type, index));
        if (raw.isInterface()
                && (Render.ofTheJdk(raw)
                        || Makers.of(raw, job, loader).sources.isEmpty()
                        || !tape.oneIn(3))) {
            if (Collection.class.isAssignableFrom(raw)
                    || Map.class.isAssignableFrom(raw)
                    || raw.getName()
                            .matches("java\\.(nio|util\\.(stream|concurrent\\.(?!Callable))).*")) {
                throw new Unbuildable(raw); // Made-up answers would break their contracts.
            }
            return standIn(raw, type instanceof ParameterizedType ? bound : Collections.emptyMap());
        }
        Value value = instance(raw);
        // A choice before each call, and no count, so that taking a call out of the tape leaves the
        // rest as it was.
        for (int start = tape.used;
                !(type instanceof ParameterizedType) && statements.size() < MOST_STATEMENTS;
                start = tape.used) {
            if (tape.below(depth <= 1 ? 4 : depth <= 3 ? 3 : 2) == 0) break;
            use(value);
            tape.steps.add(new int[] {start, tape.used});
        }
        return value;
    }

    /** An object to call a method on, which is never a stand-in. */
    Value receiver(Class<?> type) {
        if (!type.isInterface()) return of(type);
        return instance(type);
    }

    private Value instance(Class<?> type) {
        List<Member> sources = Makers.of(type, job, loader).sources;
        for (int tries = 0; tries < 4 && !sources.isEmpty() && depth <= DEEPEST; tries++) {
            Member source = tape.among(sources);
            String owner = source.getDeclaringClass().getSimpleName();
            try {
                if (source instanceof Field) {
                    Object constant = ((Field) source).get(null);
                    if (constant != null)
                        return named(constant, type, owner + "." + source.getName());
                    continue;
                }
                boolean onObject =
                        source instanceof Method && !Modifier.isStatic(source.getModifiers());
                Value from = onObject ? of(source.getDeclaringClass()) : new Value(null, owner);
                List<Value> values = arguments((Executable) source);
                Object made = Call.invoke((Executable) source, from.object, objects(values));
                String callee =
                        source instanceof Method
                                ? from.code + "." + source.getName()
                                : "new " + owner;
                if (made != null) return named(made, type, callee + "(" + listed(values) + ")");
            } catch (InvocationTargetException refused) {
                Call.passOnError(refused);
            } catch (ReflectiveOperationException
                    | IllegalArgumentException
                    | Unbuildable unusable) {
                // Another source may do.
            }
        }
        throw new Unbuildable(type);
    }

    /** Calls one of its methods, to reach another state. */
    void use(Value value) {
        if (Render.ofTheJdk(value.object.getClass())
                || value.object.getClass().getCanonicalName() == null) return;
        Makers makers = Makers.of(value.object.getClass(), job, loader);
        int kind = tape.below(8);
        List<Method> methods =
                kind < 4 && !makers.relevant.isEmpty()
                        ? makers.relevant
                        : kind < 7 && !makers.setters.isEmpty() ? makers.setters : makers.methods;
        if (methods.isEmpty()) return;
        Method method = tape.among(methods);
        String statement = "";
        try {
            List<Value> values = arguments(method);
            statement = value.code + "." + method.getName() + "(" + listed(values) + ")";
            method.invoke(value.object, objects(values));
            statements.add(statement);
        } catch (InvocationTargetException refused) {
            Call.passOnError(refused);
            statements.add("try { " + statement + "; } catch (Exception e) {}");
        } catch (IllegalAccessException | IllegalArgumentException | Unbuildable unusable) {
            // The object stays as it was.
        }
    }

    /**
     * Its answer depends only on the question, so that asking in another order changes no answer.
     */
    private Value standIn(Class<?> type, Map<String, Type> bound) {
        int seed = tape.below(1000), level = depth;
        String name = type.getSimpleName() + "#" + seed;
        Map<String, Value> answers = new HashMap<>();
        int[] asked = {0};
        InvocationHandler handler =
                (proxy, method, given) -> {
                    if (method.getDeclaringClass() == Object.class) {
                        return method.getName().equals("equals")
                                ? (Object) (proxy == given[0])
                                : method.getName().equals("hashCode") ? (Object) seed : name;
                    }
                    if (++asked[0] > 500) throw new Probe.OutOfFuel();
                    String question =
                            name
                                    + "."
                                    + method.getName()
                                    + "("
                                    + (given == null
                                            ? ""
                                            : new Render(job, null).all(Arrays.asList(given)))
                                    + ")";
                    Inputs own =
                            new Inputs(
                                    job,
                                    loader,
                                    new Tape(
                                            Collections.emptyList(),
                                            new Random(
                                                    Render.plain(question).hashCode()
                                                            * 0x9E3779B97F4A7C15L)),
                                    calls);
                    own.variables.putAll(bound);
                    own.depth = level;
                    boolean isCommand = method.getReturnType() == void.class;
                    if (own.tape.oneIn(10)) {
                        calls.add(question + " threw");
                        throw failure(method, own.tape);
                    }
                    Value answer =
                            isCommand
                                    ? new Value(null, "")
                                    : answers.computeIfAbsent(
                                            question,
                                            key -> own.maybeNull(method.getGenericReturnType(), 3));
                    // Asking once more or less may well be harmless.
                    calls.add(isCommand ? question : Render.subtle(question + " = " + answer.code));
                    return answer.object;
                };
        try {
            return named(
                    Proxy.newProxyInstance(loader, new Class<?>[] {type}, handler),
                    type,
                    "standIn(" + name + ")");
        } catch (IllegalArgumentException sealed) {
            throw new Unbuildable(type);
        }
    }

    private static Throwable failure(Method method, Tape tape) {
        try {
            if (method.getExceptionTypes().length > 0 && tape.below(3) > 0) {
                return (Throwable)
                        tape.among(Arrays.asList(method.getExceptionTypes()))
                                .getConstructor(String.class)
                                .newInstance("failed");
            }
        } catch (ReflectiveOperationException noSuchConstructor) {
            // Any method may throw the one below.
        }
        return new IllegalStateException("failed");
    }
}
