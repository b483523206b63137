package dev.footfall.store.mirror;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.mirror.MirrorAddress.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.util.IOUtils;

/** Opens connections: the socket, TLS, and the user and password. */
final class RedisLogin {
  /** The limit of each step. A caller with less time stops waiting, and the attempt goes on. */
  static final Duration STEP_TIMEOUT = Duration.ofSeconds(2);

  private final Settings settings;
  private final MirrorAddress address;
  private final @Nullable SSLSocketFactory tls;

  /** Fails if the settings contradict each other, or if a secret or the CA file is missing. */
  RedisLogin(Settings settings, MirrorAddress address) {
    this.settings = settings;
    this.address = address;
    String caFile = settings.get(MirrorSettings.CA_FILE);
    if (!address.tls() && !caFile.isEmpty()) {
      throw new FootfallException(
          "Setting footfall.mirror.ca-file is for TLS, which redis:// does not use. Start footfall.mirror.url with rediss://.");
    }
    tls = address.tls() ? trusting(caFile) : null;
    var unused = config();
  }

  RedisConnection connect(RedisNode node) {
    Socket plain = null;
    try {
      JedisClientConfig config = config();
      plain = open(node.server());
      return new RedisConnection(node, plain, secure(plain, node.server()), config);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(plain);
      String reason = ExceptionUtils.getRootCauseMessage(e);
      if (reason.contains("unknown command") && reason.contains("AUTH")) {
        // That error repeats the arguments of the command, so it must not be the cause either.
        throw new FootfallException(
            "Redis at %s has no AUTH command. Enable it there, or remove footfall.mirror.user and footfall.mirror.password."
                .formatted(node.server()));
      }
      throw new FootfallException(
          "Cannot connect to Redis at %s (%s). %s".formatted(node.server(), reason, advice(e)), e);
    }
  }

  private static String advice(Exception failure) {
    if (ExceptionUtils.indexOfType(failure, CertificateException.class) >= 0) {
      return "Its certificate must name that host, and be signed by a CA in footfall.mirror.ca-file.";
    }
    return ExceptionUtils.indexOfType(failure, JedisAccessControlException.class) >= 0
        ? "Check footfall.mirror.user and footfall.mirror.password, and that user's permissions."
        : "Check that it runs, and that footfall.mirror.url has its address, with rediss:// only if it uses TLS.";
  }

  /** Resolves the secrets again, so that a new connection uses a password that was changed. */
  private JedisClientConfig config() {
    Map<String, String> resolved = settings.resolved("footfall.mirror.");
    String user = resolved.getOrDefault(MirrorSettings.USER.key(), "");
    String password = resolved.getOrDefault(MirrorSettings.PASSWORD.key(), "");
    return DefaultJedisClientConfig.builder()
        .serverDefaultProtocol()
        .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
        .socketTimeoutMillis((int) STEP_TIMEOUT.toMillis())
        .database(address.database())
        .user(user.isEmpty() ? null : user)
        .password(user.isEmpty() && password.isEmpty() ? null : password)
        .build();
  }

  private static Socket open(Server server) throws IOException {
    IOException failure = new IOException("The host has no address");
    for (InetAddress each : InetAddress.getAllByName(server.host())) {
      Socket socket = new Socket();
      try {
        socket.setTcpNoDelay(true);
        socket.setKeepAlive(true);
        socket.setSoTimeout((int) STEP_TIMEOUT.toMillis());
        socket.connect(new InetSocketAddress(each, server.port()), (int) STEP_TIMEOUT.toMillis());
        return socket;
      } catch (IOException e) {
        socket.close();
        failure = e;
      }
    }
    throw failure;
  }

  private Socket secure(Socket plain, Server server) throws IOException {
    if (tls == null) {
      return plain;
    }
    SSLSocket socket = (SSLSocket) tls.createSocket(plain, server.host(), server.port(), true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    socket.startHandshake();
    return socket;
  }

  private static SSLSocketFactory trusting(String caFile) {
    if (caFile.isEmpty()) {
      return (SSLSocketFactory) SSLSocketFactory.getDefault();
    }
    try (InputStream in = Files.newInputStream(Path.of(caFile))) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("ca-" + store.size(), each);
      }
      if (store.size() == 0) {
        throw new CertificateException("No certificate");
      }
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException | InvalidPathException e) {
      throw new FootfallException(
          "Setting footfall.mirror.ca-file needs the file %s with certificates in PEM format, which cannot be read (%s). Put it wherever Footfall runs, including the JobManagers and TaskManagers."
              .formatted(caFile, e.getClass().getSimpleName()),
          e);
    }
  }
}
