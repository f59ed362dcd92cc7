package sonarremedy;

import java.lang.reflect.*;
import java.util.*;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How code that is not a class's own gets an object of it, and changes one. Each list has the same
 * order in every version.
 */
final class Makers {
    private static final Pattern VERB =
            Pattern.compile("^(add|put|set|push|offer|register|with|has)(?=[A-Z]|$)");

    /** Constructors, factories, constants and builders' methods. */
    final List<Member> sources = new ArrayList<>();

    final List<Method> methods = new ArrayList<>();

    /** Those that probably change the object. */
    final List<Method> setters = new ArrayList<>();

    /** Those of them that are named after something that the changed code uses. */
    final List<Method> relevant = new ArrayList<>();

    Makers(Class<?> type, Job job, ClassLoader loader) {
        Set<Class<?>> kinds = new LinkedHashSet<>(Collections.singleton(type));
        for (String name : job.classes) {
            try {
                Class<?> other = loader.loadClass(name);
                if (type.isAssignableFrom(other) && other.getCanonicalName() != null)
                    kinds.add(other);
            } catch (ClassNotFoundException | LinkageError absent) {
                // Only the other version has it.
            }
        }
        for (Class<?> kind : kinds) {
            List<Member> members = new ArrayList<>(Arrays.asList(kind.getDeclaredFields()));
            if (!Modifier.isAbstract(kind.getModifiers()))
                Collections.addAll(members, kind.getDeclaredConstructors());
            Collections.addAll(members, kind.getDeclaredMethods());
            for (Class<?> nested : kind.getDeclaredClasses())
                Collections.addAll(members, nested.getDeclaredMethods());
            for (Member member : members)
                if (usable(member) && gives(member, type, kind)) sources.add(member);
        }
        for (Class<?> owner = type;
                owner != null && !Render.ofTheJdk(owner);
                owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (usable(method) && !Modifier.isStatic(method.getModifiers()))
                    methods.add(method);
            }
        }
        Comparator<Member> simplest =
                Comparator.comparing(
                        each ->
                                each instanceof Executable
                                        ? ((Executable) each).getParameterCount()
                                        : 9);
        sources.sort(simplest.thenComparing(Member::getName).thenComparing(Makers::key));
        methods.sort(Comparator.comparing(Method::getName).thenComparing(Makers::key));
        for (Method method : methods) {
            boolean fluent =
                    method.getReturnType() == void.class
                            || method.getReturnType() == method.getDeclaringClass();
            Matcher verb = VERB.matcher(method.getName());
            if (!fluent && (!verb.lookingAt() || verb.group().equals("has"))) continue;
            setters.add(method);
            if (job.topics.contains(
                    verb.replaceFirst("").toLowerCase(Locale.ROOT).replaceFirst("s$", "")))
                relevant.add(method);
        }
    }

    private static String key(Member member) {
        return member.getDeclaringClass()
                + (member instanceof Executable
                        ? Arrays.toString(((Executable) member).getParameterTypes())
                        : "");
    }

    private static boolean usable(Member member) {
        if (Modifier.isPrivate(member.getModifiers())
                || member.isSynthetic()
                || member.getName().equals("finalize")) return false;
        ((AccessibleObject) member).setAccessible(true);
        return true;
    }

    private static boolean gives(Member member, Class<?> type, Class<?> kind) {
        boolean isStatic = Modifier.isStatic(member.getModifiers());
        if (member instanceof Field)
            return isStatic && type.isAssignableFrom(((Field) member).getType());
        if (!(member instanceof Method)) return true;
        return type.isAssignableFrom(((Method) member).getReturnType())
                && (isStatic || !type.isAssignableFrom(member.getDeclaringClass()));
    }

    /** A builder often comes from a static method of the class that it builds. */
    static Makers of(Class<?> type, Job job, Version.Loader loader) {
        Makers known = loader.makers.get(type);
        if (known == null) {
            loader.makers.put(type, known = new Makers(type, job, loader));
            List<Method> outer = new ArrayList<>();
            if (type.getDeclaringClass() != null)
                Collections.addAll(outer, type.getDeclaringClass().getDeclaredMethods());
            outer.sort(Comparator.comparing(Method::getName).thenComparing(Makers::key));
            for (Method method : outer) {
                if (method.getReturnType() == type && usable(method)) known.sources.add(method);
            }
        }
        return known;
    }
}
