package dev.footfall.server;

import dev.footfall.FootfallException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.AbstractConnectionFactory;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.component.AbstractLifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * Where one server listens, with which certificate, and for which tokens. Its constructor reads and
 * checks them all, so that a command can fail before it connects to anything.
 */
public final class Listener {
  private static final int HEADER_BYTES = 16 << 10;
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(1);

  /** How long a connection may send and read nothing before it is closed. */
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  /** With Java's default of 50, a burst of connections waits a second for TCP to try again. */
  private static final int ACCEPT_QUEUE = 1_024;

  private final InetSocketAddress address;
  private final Consumer<String> notices;
  private final AccessControl access = new AccessControl();
  private final List<WatchedFiles> files = new ArrayList<>();
  private final SslContextFactory.@Nullable Server tls;

  /**
   * Checks the arguments. Port 0 chooses any free port. An address other than loopback requires
   * either a token or a file of them.
   *
   * @param token the one token, which has no limits
   * @param pem null for plain HTTP
   * @param notices is told when a file or a request view is loaded, or cannot be
   */
  public Listener(
      InetSocketAddress address,
      @Nullable String token,
      @Nullable Path tokensFile,
      @Nullable PemFiles pem,
      Consumer<String> notices) {
    this.address = address;
    this.notices = notices;
    check(address, token, tokensFile);
    if (token != null) {
      access.accept(new Tokens(Map.of(token, Grant.EVERYTHING)));
    } else if (tokensFile != null) {
      files.add(watchTokens(tokensFile, access, notices));
    }
    if (pem == null) {
      tls = null;
    } else {
      tls = new SslContextFactory.Server();
      tls.setRenegotiationAllowed(false);
      files.add(watchCertificate(pem, tls, notices));
    }
  }

  Consumer<String> notices() {
    return notices;
  }

  AccessControl access() {
    return access;
  }

  List<WatchedFiles> files() {
    return files;
  }

  String scheme() {
    return tls == null ? "http" : "https";
  }

  /** Polls the files for as long as the server runs. */
  void pollWith(Server jetty) {
    files.forEach(each -> jetty.addBean(new Polling(each)));
  }

  /** Adds the connector to the server. */
  ServerConnector addTo(Server jetty) {
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(HEADER_BYTES);
    // Jetty would otherwise take a token for an earlier one on the connection in another case.
    http.setHeaderCacheCaseSensitive(true);
    // A user id in a path may contain any character. Allowing them all is safe, because no path is
    // ever used as a file name.
    http.setUriCompliance(UriCompliance.UNSAFE);
    // Probes and Prometheus call a pod by its address, which is not in the certificate.
    http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
    ServerConnector connector =
        new ServerConnector(
            jetty,
            1,
            1,
            AbstractConnectionFactory.getFactories(tls, new HttpConnectionFactory(http)));
    connector.setHost(address.getAddress().getHostAddress());
    connector.setPort(address.getPort());
    connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());
    connector.setAcceptQueueSize(ACCEPT_QUEUE);
    jetty.addConnector(connector);
    return connector;
  }

  private static void check(
      InetSocketAddress address, @Nullable String token, @Nullable Path tokensFile) {
    if (address.isUnresolved()) {
      throw new FootfallException("There is no address " + address.getHostString() + ".");
    } else if (token == null && tokensFile == null && !address.getAddress().isLoopbackAddress()) {
      throw new FootfallException(
          "To listen beyond loopback, give --tokens, or set FOOTFALL_TOKEN to a secret that callers must send as a bearer token.");
    } else if (token != null && tokensFile != null) {
      throw new FootfallException(
          "Both FOOTFALL_TOKEN and --tokens are given. Unset the variable, and add its token to the file if callers still use it.");
    } else if (token != null && !Tokens.isWellFormed(token)) {
      throw new FootfallException("FOOTFALL_TOKEN must be " + Tokens.RULE + ".");
    }
  }

  private static WatchedFiles watchTokens(
      Path file, AccessControl access, Consumer<String> notices) {
    WatchedFiles.Loader loader =
        contents -> {
          Tokens tokens = new TokensFile(file).parse(contents.get(0));
          access.accept(tokens);
          return "Read %d token%s from %s."
              .formatted(tokens.size(), tokens.size() == 1 ? "" : "s", file);
        };
    return new WatchedFiles("tokens", List.of(file), loader, notices);
  }

  private static WatchedFiles watchCertificate(
      PemFiles pem, SslContextFactory tls, Consumer<String> notices) {
    WatchedFiles.Loader loader =
        contents -> {
          PemFiles.Identity identity = pem.parse(contents.get(0), contents.get(1));
          try {
            tls.reload(factory -> factory.setSslContext(identity.context()));
          } catch (Exception e) {
            throw new IllegalStateException("Jetty refused the TLS context", e);
          }
          return "Read the certificate in %s, which %s at %s."
              .formatted(
                  pem.certificate(),
                  identity.expires().isBefore(Instant.now()) ? "expired" : "expires",
                  identity.expires());
        };
    return new WatchedFiles("certificate", List.of(pem.certificate(), pem.key()), loader, notices);
  }

  /** Polls on a thread of its own, so that a file system that hangs holds up nothing else. */
  private static final class Polling extends AbstractLifeCycle {
    private final WatchedFiles files;
    private final ScheduledExecutorService thread =
        Executors.newSingleThreadScheduledExecutor(
            BasicThreadFactory.builder().namingPattern("footfall-files").daemon(true).build());

    Polling(WatchedFiles files) {
      this.files = files;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A poll reports its own failures.
    protected void doStart() {
      long millis = POLL_INTERVAL.toMillis();
      thread.scheduleWithFixedDelay(files::poll, millis, millis, TimeUnit.MILLISECONDS);
    }

    @Override
    protected void doStop() {
      thread.shutdown();
    }
  }
}
