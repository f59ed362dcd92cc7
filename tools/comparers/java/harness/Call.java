package sonarremedy;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One input given to one version, and all that could be seen of it. */
final class Call {
    static final ByteArrayOutputStream OUT = new ByteArrayOutputStream(),
            ERR = new ByteArrayOutputStream();
    private static final Pattern STACK_FRAME =
            Pattern.compile("(?m)^\\s+(at |\\.\\.\\. \\d+ more).*\\R");
    private static final Pattern ASSIGNMENT = Pattern.compile("(\\w+) = (.*)");
    private static final long FUEL_TO_BUILD = 50_000;

    /** By what was looked at. */
    final Map<String, String> seen = new LinkedHashMap<>();

    final List<String> statements = new ArrayList<>();

    /** How many statements there are up to the call itself, and up to each thing seen. */
    int called;

    final Map<String, Integer> shownAfter = new HashMap<>();
    byte[] sites;

    /** Why it says nothing, if so. */
    String unusable;

    boolean endless, crashed;

    /** `mutant` is a site, or -1. */
    Call(
            Job job,
            Version version,
            Job.Entry entry,
            Tape tape,
            int siteCount,
            int mutant,
            long fuel) {
        Version.Loader loader = version.loader();
        Thread.currentThread().setContextClassLoader(loader);
        Compare.progress++;
        sites = new byte[siteCount];
        Inputs inputs = new Inputs(job, loader, tape, new ArrayList<>());
        try {
            observe(job, inputs, entry.in(loader), mutant, fuel);
        } catch (Inputs.Unbuildable unbuildable) {
            unusable = "unbuildable\t" + unbuildable.getMessage();
        } catch (Probe.OutOfFuel | StackOverflowError | OutOfMemoryError exhausted) {
            job.modest |= exhausted instanceof OutOfMemoryError && mutant < 0;
            endless = called > 0;
            unusable = "endless\t";
        } catch (ReflectiveOperationException | RuntimeException | Error broken) {
            unusable = "broken\t" + broken;
        } finally {
            Probe.seen = new byte[0];
            Probe.mutant = -1;
            Probe.fuel = Long.MAX_VALUE;
        }
        statements.addAll(inputs.statements);
        Map<String, String> statics = version.changedStatics();
        if (loader.outside != null) unusable = "outside\t" + loader.outside;
        if (loader.outside != null || !statics.isEmpty()) version.renew();
        statics.keySet().removeAll(job.ignoredFields);
        see("static fields", statics.toString(), inputs);
    }

    private void observe(Job job, Inputs inputs, Executable callee, int mutant, long fuel)
            throws ReflectiveOperationException {
        Probe.fuel = FUEL_TO_BUILD;
        boolean onObject = callee instanceof Method && !Modifier.isStatic(callee.getModifiers());
        String owner = callee.getDeclaringClass().getSimpleName();
        Inputs.Value receiver =
                onObject
                        ? inputs.receiver(callee.getDeclaringClass())
                        : new Inputs.Value(null, owner);
        List<Inputs.Value> arguments = inputs.arguments(callee);
        String code =
                (callee instanceof Method ? receiver.code + "." + callee.getName() : "new " + owner)
                        + "("
                        + Inputs.listed(arguments)
                        + ")";
        List<Inputs.Value> others = new ArrayList<>(inputs.built);
        Render before = new Render(job, null);
        before.all(Arrays.asList(receiver.object, Inputs.objects(arguments)));
        others.removeIf(
                other ->
                        before.hasShown(other.object) && !Render.ofTheJdk(other.object.getClass()));
        before.of(Inputs.objects(others));
        inputs.calls.clear();
        OUT.reset();
        ERR.reset();
        Thread.interrupted();
        Probe.seen = sites;
        Probe.mutant = mutant;
        Probe.fuel = fuel;
        Object first = null;
        for (int round = 0; round < 2; round++) {
            inputs.statements.add(code);
            if (round == 0) called = inputs.statements.size();
            Object result;
            String verb = "";
            try {
                result = invoke(callee, receiver.object, Inputs.objects(arguments));
            } catch (InvocationTargetException thrown) {
                passOnError(thrown);
                result = thrown.getCause();
                verb = "throws ";
                if (isMisuse(thrown.getCause())) {
                    crashed = round == 0;
                    if (round == 1) Arrays.fill(sites, (byte) 0);
                }
            }
            if (Probe.fuel < 0) throw new Probe.OutOfFuel(); // The code caught it.
            if (round == 0) first = result;
            String again = round == 0 ? "" : " ";
            Render render = new Render(job, before.closed);
            see(again, verb + render.of(result), inputs);
            see("this" + again, render.of(receiver.object), inputs);
            for (int index = 0; index < arguments.size(); index++)
                see(
                        "argument " + (index + 1) + again,
                        render.of(arguments.get(index).object),
                        inputs);
            for (Inputs.Value other : others)
                see(other.code + again, render.of(other.object), inputs);
            see("output" + again, printed(OUT), inputs);
            see("error output" + again, printed(ERR), inputs);
            see(
                    "calls" + again,
                    String.join(
                            "",
                            inputs.calls.stream()
                                    .map(
                                            each ->
                                                    each
                                                            + (each.equals(Render.plain(each))
                                                                    ? "; "
                                                                    : Render.subtle("; ")))
                                    .toArray(String[]::new)),
                    inputs);
            see("interrupted" + again, "" + Thread.interrupted(), inputs);
            for (Object each : render.closed)
                if (!before.closed.contains(each))
                    unusable = "closed\t" + each.getClass().getName().replaceAll("\\$\\$.*", "");
            if (crashed) return;
        }
        // A result may be a copy of the object's state, or a view of it.
        Probe.seen = new byte[0];
        Probe.mutant = -1;
        if (onObject
                && first != null
                && !(first instanceof String
                        || first instanceof Number
                        || first instanceof Boolean)) {
            inputs.use(receiver);
            see("the first result", new Render(job, null).of(first), inputs);
        }
    }

    private void see(String what, String text, Inputs inputs) {
        seen.put(what, text);
        shownAfter.put(what, inputs.statements.size());
    }

    private static String printed(ByteArrayOutputStream stream) {
        return stream.size() == 0
                ? "\"\""
                : Render.literal(STACK_FRAME.matcher(stream.toString()).replaceAll(""));
    }

    static Object invoke(Executable callee, Object receiver, Object[] arguments)
            throws ReflectiveOperationException {
        return callee instanceof Method
                ? ((Method) callee).invoke(receiver, arguments)
                : ((Constructor<?>) callee).newInstance(arguments);
    }

    static void passOnError(InvocationTargetException thrown) {
        Throwable cause = thrown.getCause();
        if (cause instanceof Probe.OutOfFuel
                || cause instanceof VirtualMachineError
                || cause instanceof LinkageError) throw (Error) cause;
    }

    /** Its message is then no promise of the project's. */
    static boolean raisedByTheJdk(Throwable error) {
        StackTraceElement[] frames = error.getStackTrace();
        if (error instanceof ArrayIndexOutOfBoundsException || error instanceof ClassCastException)
            return true;
        return frames.length > 0
                && frames[0].getClassName().matches("(java|jdk|sun)\\..*")
                && !isNullCheck(frames);
    }

    private static boolean isNullCheck(StackTraceElement[] frames) {
        return frames.length > 1
                && frames[0].getMethodName().equals("requireNonNull")
                && !frames[1].getClassName().startsWith("java.");
    }

    /** A null or a type that the code never meant to handle. */
    private static boolean isMisuse(Throwable error) {
        if (error instanceof ClassCastException) return true;
        return error instanceof NullPointerException
                && (error.getMessage() == null || raisedByTheJdk(error))
                && !isNullCheck(error.getStackTrace());
    }

    boolean matches(Call other) {
        return other.unusable == null
                && seen.equals(other.seen)
                && statements.equals(other.statements);
    }

    /**
     * The statements up to where `what` was seen. A variable that is used once is written in place.
     */
    String code(String what) {
        List<String> lines =
                new ArrayList<>(statements.subList(0, shownAfter.getOrDefault(what, called)));
        for (int at = lines.size() - 1; at >= 0; at--) {
            Matcher assignment = ASSIGNMENT.matcher(lines.get(at));
            if (!assignment.matches() || what.trim().equals(assignment.group(1))) continue;
            String name = "\\b" + Pattern.quote(assignment.group(1)) + "\\b";
            if ((String.join("; ", lines) + " ").split(name).length != 3) continue;
            lines.remove(at);
            lines.replaceAll(
                    line -> line.replaceAll(name, Matcher.quoteReplacement(assignment.group(2))));
        }
        return String.join("; ", lines);
    }
}
