package sonarremedy;

import java.io.*;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.*;

/**
 * One version of the project's classes, in a loader of its own that is replaced whenever a call has
 * left a trace.
 */
final class Version implements Closeable {
    private final URLClassLoader files;
    private final Job job;
    private final Map<String, byte[]> contents = new HashMap<>();
    private final Map<String, String> initial = new HashMap<>();
    private final Loader untouched;
    private Loader loader;
    int renewals;

    final class Loader extends ClassLoader {
        final List<Class<?>> own = new ArrayList<>();
        final Map<Class<?>, Makers> makers = new HashMap<>();
        final Map<Job.Entry, java.lang.reflect.Executable> entries = new HashMap<>();

        /** The first call that would have left the process. */
        String outside;

        Loader() {
            super(ClassLoader.getSystemClassLoader().getParent());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.startsWith("sonarremedy.")) return Class.forName(name);
            if (name.startsWith(Outside.PREFIX) && outside == null)
                outside = name.substring(Outside.PREFIX.length());
            byte[] content = contents.computeIfAbsent(name, Version.this::read);
            if (content == null) throw new ClassNotFoundException(name);
            Class<?> defined = defineClass(name, content, 0, content.length);
            if (job.classes.contains(name)) own.add(defined);
            return defined;
        }

        @Override
        protected URL findResource(String name) {
            return files.findResource(name);
        }
    }

    Version(Job job, List<String> classPath) throws IOException {
        List<URL> places = new ArrayList<>();
        for (String each : classPath) places.add(new File(each).toURI().toURL());
        this.job = job;
        files = new URLClassLoader(places.toArray(new URL[0]), null);
        untouched = new Loader();
        loader = new Loader();
    }

    Loader loader() {
        return loader;
    }

    void renew() {
        renewals++;
        loader = new Loader();
    }

    private byte[] read(String name) {
        URL place = files.findResource(name.replace('.', '/') + ".class");
        if (place == null) return null;
        try (InputStream in = place.openStream()) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            byte[] part = new byte[8192];
            for (int size; (size = in.read(part)) > 0; ) all.write(part, 0, size);
            return Outside.cut(all.toByteArray());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** The static fields that no longer hold what their classes began with. */
    Map<String, String> changedStatics() {
        Map<String, String> changed = new TreeMap<>();
        String outside = loader.outside;
        for (Class<?> owner : new ArrayList<>(loader.own)) {
            for (Field field : Render.fields(owner)) {
                Class<?> type = field.getType();
                boolean fixed =
                        Modifier.isFinal(field.getModifiers())
                                && (type.isPrimitive() || type == String.class);
                if (!Modifier.isStatic(field.getModifiers()) || fixed) continue;
                String name = owner.getName() + "." + field.getName(), now = shown(field);
                if (!now.equals(initial(name))) changed.put(name, now);
            }
        }
        loader.outside = outside; // Reading may have started a class that the call did not use.
        return changed;
    }

    String initial(String field) {
        return initial.computeIfAbsent(
                field,
                name -> {
                    try {
                        Thread.currentThread().setContextClassLoader(untouched);
                        int dot = name.lastIndexOf('.');
                        Field declared =
                                untouched
                                        .loadClass(name.substring(0, dot))
                                        .getDeclaredField(name.substring(dot + 1));
                        declared.setAccessible(true);
                        return shown(declared);
                    } catch (ReflectiveOperationException | LinkageError absent) {
                        return "";
                    }
                });
    }

    private String shown(Field field) {
        try {
            return new Render(job, null).of(field.get(null));
        } catch (ReflectiveOperationException | RuntimeException | LinkageError unreadable) {
            return "";
        }
    }

    @Override
    public void close() throws IOException {
        files.close();
    }
}
