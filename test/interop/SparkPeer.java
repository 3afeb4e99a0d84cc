import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.spark.util.sketch.BloomFilter;

/** The options of a new filter are its version, capacity, bits and seed. */
class SparkPeer extends Peer {
    private BloomFilter filter;

    void create(String type, String[] options) {
        filter = BloomFilter.create(BloomFilter.Version.valueOf(options[0]), Long.parseLong(options[1]),
            Long.parseLong(options[2]), Integer.parseInt(options[3]));
    }

    void read(String type, InputStream in) throws IOException {
        filter = BloomFilter.readFrom(in);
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
        new SparkPeer().serve();
    }
}
