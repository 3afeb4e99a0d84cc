import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** The protocol that the script `against` describes, around a Java library's filter. */
abstract class Peer {
    private static final HexFormat HEX = HexFormat.of();

    abstract void create(String type, String[] options);

    abstract void read(String type, InputStream in) throws IOException;

    abstract void write(OutputStream out) throws IOException;

    abstract void add(Object key);

    abstract boolean mightContain(Object key);

    /** As JDBC would give it. */
    private static Object key(String type, String written) {
        return switch (type) {
            case "text" -> new String(HEX.parseHex(written.substring(1)), StandardCharsets.UTF_8);
            case "bytea" -> HEX.parseHex(written.substring(1));
            case "bigint" -> Long.valueOf(written);
            default -> Integer.valueOf(written);
        };
    }

    private String written() throws IOException {
        var out = new ByteArrayOutputStream();
        write(out);
        return HEX.formatHex(out.toByteArray());
    }

    void serve() throws IOException {
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        for (String line; (line = in.readLine()) != null; ) {
            String[] request = line.split("\t");
            String type = request[1];
            var answers = new StringBuilder();

            if (request[2].startsWith("new ")) {
                create(type, request[2].substring(4).split(" "));
            } else {
                read(type, new ByteArrayInputStream(HEX.parseHex(request[2])));
            }
            String before = written();
            for (String key : request[3].split(",")) {
                add(key(type, key));
            }
            for (String key : request[4].split(",")) {
                answers.append(mightContain(key(type, key)) ? '1' : '0');
            }
            System.out.println(String.join("\t", request[0], before, written(), answers));
        }
    }
}
