package dev.footfall.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.net.http.HttpClient;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * Issues certificates for 127.0.0.1 through an intermediate. Its clients trust only the root, so a
 * server must send the whole chain.
 */
public final class TestAuthority {
  /** The PEM text of a chain, and of its key. */
  public record Issued(String chain, String key) {}

  private final KeyPair rootKeys = keys("EC");
  private final KeyPair intermediateKeys = keys("EC");
  private final X509Certificate root = sign("root", rootKeys.getPublic(), "root", rootKeys);
  private final X509Certificate intermediate =
      sign("intermediate", intermediateKeys.getPublic(), "root", rootKeys);

  public TestAuthority() throws Exception {}

  /** Returns the PEM text of the certificate that clients trust. */
  public String rootPem() throws Exception {
    return pem("CERTIFICATE", root.getEncoded());
  }

  public Issued issue(String name) throws Exception {
    return issue(name, "EC", "PRIVATE KEY");
  }

  /** The label is that of the key's PEM block, and chooses its encoding. */
  Issued issue(String name, String algorithm, String label) throws Exception {
    KeyPair keys = keys(algorithm);
    PrivateKeyInfo pkcs8 = PrivateKeyInfo.getInstance(keys.getPrivate().getEncoded());
    byte[] key =
        switch (label) {
          case "RSA PRIVATE KEY" -> pkcs8.getPrivateKey().getOctets();
          case "EC PRIVATE KEY" ->
              new org.bouncycastle.asn1.sec.ECPrivateKey(
                      256,
                      ((ECPrivateKey) keys.getPrivate()).getS(),
                      pkcs8.getPrivateKeyAlgorithm().getParameters())
                  .getEncoded();
          default -> pkcs8.getEncoded();
        };
    X509Certificate leaf = sign(name, keys.getPublic(), "intermediate", intermediateKeys);
    return new Issued(
        pem("CERTIFICATE", leaf.getEncoded()) + pem("CERTIFICATE", intermediate.getEncoded()),
        pem(label, key));
  }

  public SSLContext trusting() throws Exception {
    KeyStore roots = KeyStore.getInstance("PKCS12");
    roots.load(null, null);
    roots.setCertificateEntry("root", root);
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(roots);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  /** Returns a client with no connection and no session yet. */
  HttpClient newClient() throws Exception {
    return HttpClient.newBuilder()
        .version(HttpClient.Version.HTTP_1_1)
        .sslContext(trusting())
        .build();
  }

  private static KeyPair keys(String algorithm) throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
    if (!algorithm.equals("Ed25519")) {
      generator.initialize(algorithm.equals("EC") ? 256 : 2048);
    }
    return generator.generateKeyPair();
  }

  private static X509Certificate sign(String name, PublicKey key, String issuer, KeyPair issuerKeys)
      throws Exception {
    return new JcaX509CertificateConverter()
        .getCertificate(
            new JcaX509v3CertificateBuilder(
                    new X500Name("CN=" + issuer),
                    new BigInteger(1, name.getBytes(US_ASCII)),
                    Date.from(Instant.now().minus(Duration.ofDays(1))),
                    Date.from(Instant.now().plus(Duration.ofDays(1))),
                    new X500Name("CN=" + name),
                    key)
                .addExtension(
                    Extension.basicConstraints, true, new BasicConstraints(issuer.equals("root")))
                .addExtension(
                    Extension.subjectAlternativeName,
                    false,
                    new GeneralNames(new GeneralName(GeneralName.iPAddress, "127.0.0.1")))
                .build(
                    new JcaContentSignerBuilder("SHA256withECDSA").build(issuerKeys.getPrivate())));
  }

  private static String pem(String label, byte[] der) {
    return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
        .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der));
  }
}
