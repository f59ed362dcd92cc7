package sonarremedy;

import java.io.IOException;
import java.lang.invoke.MethodType;
import java.lang.reflect.Executable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

/** What to compare: lists in a folder, with tabs between the parts of a line. */
final class Job {
    /** A method or constructor to call. */
    static final class Entry {
        String owner, name, descriptor;
        boolean changed, isPrivate;
        int compared;

        Executable in(Version.Loader loader) throws ReflectiveOperationException {
            if (!loader.entries.containsKey(this)) {
                Class<?> type = loader.loadClass(owner);
                Class<?>[] parameters =
                        MethodType.fromMethodDescriptorString(descriptor, loader).parameterArray();
                loader.entries.put(
                        this,
                        name.equals("<init>")
                                ? type.getDeclaredConstructor(parameters)
                                : type.getDeclaredMethod(name, parameters));
                loader.entries.get(this).setAccessible(true);
            }
            return loader.entries.get(this);
        }
    }

    final Path folder;
    final List<Entry> entries = new ArrayList<>();
    final Set<String> classes, ignoredFields, topics;

    /** Constants, in groups from the nearest to the change to the farthest. */
    final List<List<String>> texts = new ArrayList<>();

    final List<String> marks = new ArrayList<>();
    final List<Long> numbers = new ArrayList<>();
    final List<Double> fractions = new ArrayList<>();

    /** Set once a huge number has exhausted time or memory. */
    boolean modest;

    Job(Path folder) throws IOException {
        this.folder = folder;
        classes = new TreeSet<>(list("classes"));
        ignoredFields = new HashSet<>(list("ignored-fields"));
        topics = new HashSet<>(list("topics"));
        modest = Files.exists(folder.resolve("hung"));
        for (String line : list("entries")) {
            String[] parts = line.split("\t");
            Entry entry = new Entry();
            entry.owner = parts[0];
            entry.name = parts[1];
            entry.descriptor = parts[2];
            entry.changed = parts[3].equals("True");
            entry.isPrivate = parts[4].equals("True");
            entries.add(entry);
        }
        for (String line : list("texts")) {
            List<String> group = new ArrayList<>();
            for (String each : line.split("\t"))
                group.add(java.net.URLDecoder.decode(each, "UTF-8"));
            if (marks.isEmpty())
                for (String each : group) if (each.matches("\\W{1,3}")) marks.add(each);
            texts.add(group);
        }
        for (String line : list("characters")) marks.add("" + (char) Integer.parseInt(line));
        for (String line : list("numbers")) {
            fractions.add(Double.valueOf(line));
            numbers.add(
                    line.matches("-?\\d+")
                            ? Long.parseLong(line)
                            : Double.valueOf(line).longValue());
        }
    }

    List<String> list(String name) throws IOException {
        return Files.readAllLines(folder.resolve(name));
    }
}
