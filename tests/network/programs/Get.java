import java.io.IOException;
import java.net.URI;

/** Fetches each host's first page. */
public class Get {
    public static void main(String[] hosts) {
        for (String host : hosts) {
            try (var page = URI.create("http://" + host + "/").toURL().openStream()) {
                System.out.print(host + ": " + new String(page.readAllBytes()));
            } catch (IOException error) {
                System.out.println(host + ": failed");
            }
        }
    }
}
