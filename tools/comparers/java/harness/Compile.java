package sonarremedy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.*;
import java.util.stream.Collectors;

import javax.tools.*;

/**
 * Compiles many small units in one JVM. Each is a folder of lists, and gets `classes` and `errors`.
 */
public final class Compile {
    public static void main(String[] arguments) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files =
                compiler.getStandardFileManager(diagnostic -> {}, Locale.ROOT, UTF_8);
        for (String unit : Files.readAllLines(Paths.get(arguments[0]))) {
            List<String> errors;
            try {
                errors = compile(compiler, files, Paths.get(unit));
            } catch (RuntimeException | StackOverflowError crash) {
                errors = Collections.singletonList("0\t" + crash);
            }
            Files.write(Paths.get(unit, "errors"), errors);
        }
    }

    private static List<String> compile(
            JavaCompiler compiler, StandardJavaFileManager files, Path unit) throws IOException {
        File classes = Files.createDirectories(unit.resolve("classes")).toFile();
        files.setLocation(StandardLocation.CLASS_OUTPUT, Collections.singleton(classes));
        files.setLocation(StandardLocation.CLASS_PATH, listed(unit, "class-path"));
        files.setLocation(StandardLocation.SOURCE_PATH, listed(unit, "source-path"));
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        List<String> options = Files.readAllLines(unit.resolve("options"));
        Iterable<? extends JavaFileObject> sources =
                files.getJavaFileObjectsFromFiles(listed(unit, "sources"));
        boolean passed =
                compiler.getTask(
                                new StringWriter(),
                                withoutModules(files),
                                found,
                                options,
                                null,
                                sources)
                        .call();
        List<String> errors = new ArrayList<>();
        for (Diagnostic<?> each : found.getDiagnostics()) {
            if (each.getKind() == Diagnostic.Kind.ERROR) {
                errors.add(
                        each.getLineNumber()
                                + "\t"
                                + each.getMessage(Locale.ROOT).replaceAll("\\s+", " "));
            }
        }
        return passed || !errors.isEmpty()
                ? errors
                : Collections.singletonList("0\tthe compiler failed");
    }

    private static List<File> listed(Path unit, String name) throws IOException {
        return Files.readAllLines(unit.resolve(name)).stream()
                .map(File::new)
                .collect(Collectors.toList());
    }

    /** In a named module, javac takes no source from outside the module's folder. */
    private static JavaFileManager withoutModules(JavaFileManager files) {
        return new ForwardingJavaFileManager<JavaFileManager>(files) {
            @Override
            public JavaFileObject getJavaFileForInput(
                    Location location, String name, JavaFileObject.Kind kind) throws IOException {
                boolean hidden =
                        location == StandardLocation.SOURCE_PATH && name.equals("module-info");
                return hidden ? null : super.getJavaFileForInput(location, name, kind);
            }
        };
    }
}
