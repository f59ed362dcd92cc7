package sonarremedy;

import java.io.*;
import java.nio.file.*;
import java.util.logging.*;

/** Compares the versions of each job in a list, and writes `outcome` in the job's folder. */
public final class Compare {
    private static final int PATIENCE_SECONDS = 5, SECONDS_A_JOB = 90;

    /** Counts calls, so that one which hangs is noticed. */
    static volatile long progress;

    public static void main(String[] arguments) throws Exception {
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(Call.OUT, true));
        System.setErr(new PrintStream(Call.ERR, true));
        logToErrorOutput();
        for (String folder : Files.readAllLines(Paths.get(arguments[0]))) {
            Path outcome = Paths.get(folder, "outcome");
            Thread worker = new Thread(() -> write(outcome, outcomeOf(Paths.get(folder))));
            worker.start();
            long seen = -1;
            for (int waited = 0; worker.isAlive(); waited += PATIENCE_SECONDS) {
                if (seen == progress || waited >= SECONDS_A_JOB) {
                    // No thread can be stopped. The next JVM tries once more, with small numbers
                    // only.
                    Path hung = Paths.get(folder, "hung");
                    write(
                            Files.exists(hung) || waited >= SECONDS_A_JOB ? outcome : hung,
                            "endless\t");
                    Runtime.getRuntime().halt(0);
                }
                seen = progress;
                worker.join(1000 * PATIENCE_SECONDS);
            }
        }
        Runtime.getRuntime().halt(0);
    }

    private static String outcomeOf(Path folder) {
        try {
            return new Search(new Job(folder)).outcome();
        } catch (IOException | RuntimeException | Error broken) {
            return "broken\t" + broken;
        }
    }

    private static void write(Path file, String text) {
        try {
            Files.write(file, text.getBytes("UTF-8"));
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** At every level, and without the time. */
    private static void logToErrorOutput() {
        LogManager.getLogManager().reset();
        Logger.getLogger("").setLevel(Level.ALL);
        Logger.getLogger("")
                .addHandler(
                        new StreamHandler() {
                            @Override
                            public synchronized void publish(LogRecord record) {
                                String message = new SimpleFormatter().formatMessage(record);
                                System.err.println(
                                        record.getLoggerName()
                                                + " "
                                                + record.getLevel()
                                                + " "
                                                + message
                                                + " "
                                                + record.getThrown());
                            }
                        });
    }
}
