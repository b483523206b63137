package dev.footfall.client;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * Calls request views on {@code footfall serve}. It connects only to that server, and not before
 * the first request. Create one for the whole process: it keeps its connections open, is safe for
 * use by many threads, and need not be closed.
 *
 * <pre>{@code
 * RequestClient client = RequestClient.to("https://features.example.com").token(secret).build();
 * Requests ranking = client.view("ranking").within(Duration.ofMillis(50));
 * RequestResult result = ranking.get(Map.of("user_id", 7), List.of(Map.of("product_id", 31)));
 * double score = result.rows().get(0).getDouble("score", 0);
 * }</pre>
 */
public final class RequestClient {
  private static final Duration DEFAULT_DEADLINE = Duration.ofSeconds(2);

  private final RequestTransport transport;

  private RequestClient(RequestTransport transport) {
    this.transport = transport;
  }

  /**
   * Starts to build a client.
   *
   * @param url the server's address, such as {@code http://localhost:8080}. It may end in a path,
   *     if a proxy needs one.
   */
  public static Builder to(String url) {
    return new Builder(url);
  }

  /** Returns a query for a request view, with a deadline of 2 s. */
  public Requests view(String name) {
    return new Requests(transport, name, DEFAULT_DEADLINE, false);
  }

  /** Holds the options of a client. */
  public static final class Builder {
    private final String url;
    private @Nullable Supplier<String> token;
    private @Nullable SSLContext tls;

    private Builder(String url) {
      if (!isAddress(url)) {
        // The URL is not quoted, because it may hold a secret.
        throw new FootfallException(
            "The server's URL must be as in https://features.example.com:8443, with no user or query.");
      }
      this.url = url.replaceFirst("/+$", "");
    }

    /** Sends this bearer token. Spaces and line ends around it are ignored. */
    public Builder token(String secret) {
      RequestTransport.checked(secret);
      return token(() -> secret);
    }

    /** Asks for the token at each request, so that it can be rotated. */
    public Builder token(Supplier<String> secret) {
      token = Objects.requireNonNull(secret);
      return this;
    }

    /** Trusts the certificates in a PEM file, instead of those that the JVM trusts. */
    public Builder trust(Path certificates) {
      try (InputStream pem = Files.newInputStream(certificates)) {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
          trusted.setCertificateEntry(Integer.toString(trusted.size()), each);
        }
        if (trusted.size() == 0) {
          throw new CertificateException("it is empty");
        }
        TrustManagerFactory managers =
            TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        managers.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, managers.getTrustManagers(), null);
        return sslContext(context);
      } catch (IOException | GeneralSecurityException e) {
        throw new FootfallException(
            "Cannot read PEM certificates from %s: %s".formatted(certificates, e), e);
      }
    }

    /** Uses this context for TLS, as when a proxy asks for a client certificate. */
    public Builder sslContext(SSLContext context) {
      tls = Objects.requireNonNull(context);
      return this;
    }

    public RequestClient build() {
      HttpClient.Builder http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
      if (tls != null) {
        http.sslContext(tls);
      }
      return new RequestClient(new RequestTransport(http.build(), url, token));
    }

    private static boolean isAddress(String url) {
      try {
        URI address = new URI(url);
        return url.matches("(?i)https?://.*")
            && address.getHost() != null
            && address.getRawUserInfo() == null
            && address.getRawQuery() == null
            && address.getRawFragment() == null;
      } catch (URISyntaxException malformed) {
        return false;
      }
    }
  }
}
