import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.Random;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManagerFactory;

/** The JDK's server echoes to its client, over TLS on loopback. Arguments: a key store, and the number of requests. */
public class Https {
    static SSLContext context(KeyStore keys, KeyStore trusted) throws Exception {
        KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
        own.init(keys, "password".toCharArray());
        TrustManagerFactory others = TrustManagerFactory.getInstance("PKIX");
        others.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), others.getTrustManagers(), null);
        return context;
    }

    static HttpResponse<byte[]> post(HttpClient client, URI address, byte[] body) throws Exception {
        return client.send(HttpRequest.newBuilder(address).POST(HttpRequest.BodyPublishers.ofByteArray(body)).build(), HttpResponse.BodyHandlers.ofByteArray());
    }

    static HttpClient client(SSLContext context, String protocol) {
        return HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).sslContext(context).sslParameters(new SSLParameters(null, new String[] {protocol})).build();
    }

    public static void main(String[] args) throws Exception {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        KeyStore keys = KeyStore.getInstance(new File(args[0]), "password".toCharArray());
        HttpsServer server = HttpsServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.setHttpsConfigurator(new HttpsConfigurator(context(keys, keys)));
        server.createContext("/", exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        try {
            URI address = URI.create("https://127.0.0.1:" + server.getAddress().getPort() + "/");
            byte[] body = new byte[100_000];
            new Random(1).nextBytes(body);
            for (String protocol : new String[] {"TLSv1.3", "TLSv1.2"}) {
                HttpClient client = client(context(null, keys), protocol);
                int echoed = 0;
                HttpResponse<byte[]> response = null;
                for (int request = 0; request < Integer.parseInt(args[1]); request++) {
                    response = post(client, address, body);
                    if (Arrays.equals(response.body(), body)) echoed++;
                }
                System.out.println(response.sslSession().get().getProtocol() + " " + response.statusCode() + " " + echoed);
            }
            try {
                post(client(context(null, null), "TLSv1.3"), address, body);
            } catch (SSLHandshakeException refused) {
                System.out.println("an unknown certificate is refused");
            }
        } finally {
            server.stop(0);
        }
    }
}
