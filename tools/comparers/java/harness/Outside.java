package sonarremedy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.regex.Pattern;

/**
 * Cuts a class off from files, the network, time and threads: such a call asks its loader for a
 * class that is not there.
 */
final class Outside {
    static final String PREFIX = "$outside.";

    private static final Pattern OF_THE_JDK =
            Pattern.compile(
                    "(java|jdk|sun|com/sun|javax/(net|sql|naming|swing|management|script|xml))/.*");
    private static final Pattern IN_MEMORY =
            Pattern.compile(
                    "java/(lang|math|text|time|nio/charset)/.*|java/nio/\\w+\\..*|java/util/(\\w+|(function|stream|regex|concurrent/atomic)/\\w+)[.$].*"
                            + "|java/util/concurrent/(Concurrent|CopyOnWrite|Callable|TimeUnit\\.(to|convert)).*|java/util/logging/(Logger|Level)\\..*"
                            + "|java/io/(?!File|RandomAccess|Console|Piped).*|java/io/File\\.(<init>|get(Name|Path|Parent)|toString).*"
                            + "|java/net/(URI|URLEncoder|URLDecoder)\\..*|java/security/MessageDigest\\..*|.*(Exception|Error)\\..*");
    private static final Pattern BUT_NOT =
            Pattern.compile(
                    "java/lang/(Runtime\\.|Process|management/|foreign/|ref/Cleaner|(Strict)?Math\\.random"
                            + "|System\\.(?!arraycopy|lineSeparator|getProperty|identityHashCode)|Thread\\.(?!currentThread|i\\w*nterrupt)).*"
                            + "|java/util/(Timer|\\w*Random|UUID\\.random|\\w*(Date|Calendar)\\.(<init>|getInstance)\\(\\)|Collections\\.shuffle).*"
                            + "|java/time/Clock.*|.*\\.(now|wait|notify|notifyAll|parallel\\w*|setDefault)\\(.*"
                            + "|java/(io/Print\\w+|util/Formatter)\\.<init>\\(Ljava/(lang/String|io/File);.*|java/util/Scanner\\.<init>\\(Ljava/n?io/[fF]ile.*");

    static byte[] cut(byte[] content) {
        ByteBuffer in = ByteBuffer.wrap(content);
        int count = in.getChar(8), end = 10;
        int[] start = new int[count];
        for (int index = 1; index < count; index++) {
            int tag = content[end];
            start[index] = end;
            if (tag == 5 || tag == 6) index++;
            end +=
                    tag == 1
                            ? 3 + in.getChar(end + 1)
                            : tag == 5 || tag == 6
                                    ? 9
                                    : tag == 15
                                            ? 4
                                            : tag == 7 || tag == 8 || tag == 16 || tag >= 19
                                                    ? 3
                                                    : 5;
        }
        ByteBuffer out = ByteBuffer.allocate(content.length + 200 * count).put(content, 0, end);
        for (int at : start) {
            if (at == 0 || (content[at] != 10 && content[at] != 11)) continue;
            int signature = start[in.getChar(at + 3)];
            String owner = text(in, start, start[in.getChar(at + 1)] + 1);
            String name = text(in, start, signature + 1),
                    descriptor = text(in, start, signature + 3);
            String call = owner + "." + name + descriptor;
            if (call.startsWith("org/slf4j/LoggerFactory.getLogger(")) {
                putText(out, descriptor.replace("org/slf4j/Logger", "java/lang/Object"));
                out.put((byte) 12).putChar(in.getChar(signature + 1)).putChar((char) count);
                out.putChar(at + 3, (char) (count + 1));
                count += 2;
                putText(out, "sonarremedy/Loggers");
            } else if (OF_THE_JDK.matcher(call).matches()
                    && (!IN_MEMORY.matcher(call).matches() || BUT_NOT.matcher(call).matches())) {
                putText(
                        out,
                        (PREFIX + owner + (name.equals("<init>") ? "" : "." + name))
                                .replace('.', '/'));
            } else {
                continue;
            }
            out.put((byte) 7).putChar((char) count);
            out.putChar(at + 1, (char) (count + 1));
            count += 2;
        }
        out.putChar(8, (char) count).put(content, end, content.length - end);
        return java.util.Arrays.copyOf(out.array(), out.position());
    }

    private static void putText(ByteBuffer out, String text) {
        out.put((byte) 1).putChar((char) text.length()).put(text.getBytes(ISO_8859_1));
    }

    private static String text(ByteBuffer in, int[] start, int pointer) {
        int at = start[in.getChar(pointer)];
        return new String(in.array(), at + 3, in.getChar(at + 1), ISO_8859_1);
    }
}
