package dev.footfall.format.registry;

import dev.footfall.FootfallException;
import dev.footfall.event.text.FormatOptions;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Loads the trust store and the key store with which a schema registry is reached. */
final class RegistryTls {
  private RegistryTls() {}

  /** Returns empty if the options name neither store, so that the JDK's defaults apply. */
  static Optional<SSLSocketFactory> sockets(Map<String, String> options) throws IOException {
    if (!options.containsKey(FormatOptions.TRUSTSTORE)
        && !options.containsKey(FormatOptions.KEYSTORE)) {
      return Optional.empty();
    }
    try {
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store(options, FormatOptions.TRUSTSTORE, FormatOptions.TRUSTSTORE_PASSWORD));
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(
          store(options, FormatOptions.KEYSTORE, FormatOptions.KEYSTORE_PASSWORD),
          password(options, FormatOptions.KEYSTORE_PASSWORD));
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
      return Optional.of(context.getSocketFactory());
    } catch (GeneralSecurityException | FootfallException e) {
      throw new IOException("its TLS options do not work (" + e.getMessage() + ")", e);
    }
  }

  private static @Nullable KeyStore store(
      Map<String, String> options, String key, String passwordKey) throws IOException {
    String path = options.get(key);
    if (path == null) {
      return null;
    }
    try {
      return key.equals(FormatOptions.TRUSTSTORE) && path.matches("(?i).*\\.(pem|crt)")
          ? certificates(Path.of(path))
          : KeyStore.getInstance(new File(path), password(options, passwordKey));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new IOException("'%s' names %s, which cannot be read (%s)".formatted(key, path, e), e);
    }
  }

  private static KeyStore certificates(Path pem) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    try (InputStream in = Files.newInputStream(pem)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry(Integer.toString(store.size()), each);
      }
    }
    return store;
  }

  private static char @Nullable [] password(Map<String, String> options, String key) {
    String password = FormatOptions.resolved(options, key);
    return password == null ? null : password.toCharArray();
  }
}
