import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnel;
import com.google.common.hash.Funnels;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** The options of a new filter are its capacity and its error rate. */
class GuavaPeer extends Peer {
    private BloomFilter<Object> filter;

    @SuppressWarnings("unchecked")
    private static Funnel<Object> funnel(String type) {
        Funnel<?> funnel = switch (type) {
            case "text" -> Funnels.stringFunnel(StandardCharsets.UTF_8);
            case "bytea" -> Funnels.byteArrayFunnel();
            case "bigint" -> Funnels.longFunnel();
            default -> Funnels.integerFunnel();
        };
        return (Funnel<Object>) funnel;
    }

    void create(String type, String[] options) {
        filter = BloomFilter.create(funnel(type), Long.parseLong(options[0]), Double.parseDouble(options[1]));
    }

    void read(String type, InputStream in) throws IOException {
        filter = BloomFilter.readFrom(in, funnel(type));
    }

    void write(OutputStream out) throws IOException {
        filter.writeTo(out);
    }

    void add(Object key) {
        filter.put(key);
    }

    boolean mightContain(Object key) {
        return filter.mightContain(key);
    }

    public static void main(String[] arguments) throws IOException {
        new GuavaPeer().serve();
    }
}
