package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.commons.lang3.StringUtils;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;

/**
 * The server's certificate chain and private key, which may be in one file. Bouncy Castle only
 * parses them, because the JDK cannot read the PKCS #1 and SEC 1 keys that cert-manager writes by
 * default.
 */
public record PemFiles(Path certificate, Path key) {
  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

  /** The key store never leaves memory, so its password protects nothing. */
  private static final String NO_PASSWORD = "";

  /** What the files hold, ready for use. */
  record Identity(SSLContext context, Instant expires) {}

  /** Throws unless the contents are a chain and the key of its first certificate. */
  Identity parse(byte[] certificateContent, byte[] keyContent) {
    X509Certificate[] chain = chain(certificateContent);
    PrivateKey privateKey = privateKey(keyContent);
    try {
      requirePair(chain[0], privateKey);
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("server", privateKey, NO_PASSWORD.toCharArray(), chain);
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, NO_PASSWORD.toCharArray());
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return new Identity(context, chain[0].getNotAfter().toInstant());
    } catch (GeneralSecurityException | IOException e) {
      throw new FootfallException(
          "Cannot use the certificate in %s with the key in %s: %s."
              .formatted(certificate, key, e.getMessage()),
          e);
    }
  }

  private X509Certificate[] chain(byte[] content) {
    List<X509Certificate> chain = new ArrayList<>();
    for (Object block : blocks(certificate, content)) {
      if (block instanceof X509CertificateHolder holder) {
        try {
          chain.add(new JcaX509CertificateConverter().getCertificate(holder));
        } catch (CertificateException e) {
          throw new FootfallException(certificate + " has a damaged certificate.", e);
        }
      }
    }
    if (chain.isEmpty()) {
      throw new FootfallException(
          certificate + " has no PEM certificate, which starts with -----BEGIN CERTIFICATE-----.");
    }
    return chain.toArray(X509Certificate[]::new);
  }

  private PrivateKey privateKey(byte[] content) {
    for (Object block : blocks(key, content)) {
      if (block instanceof PEMEncryptedKeyPair || block instanceof PKCS8EncryptedPrivateKeyInfo) {
        throw new FootfallException(
            "The key in " + key + " is encrypted. Decrypt it with `openssl pkey`.");
      } else if (block instanceof PEMKeyPair pair) {
        return convert(pair.getPrivateKeyInfo());
      } else if (block instanceof PrivateKeyInfo info) {
        return convert(info);
      }
    }
    throw new FootfallException(key + " has no PEM private key.");
  }

  private PrivateKey convert(PrivateKeyInfo info) {
    try {
      return new JcaPEMKeyConverter()
          .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
          .getPrivateKey(info);
    } catch (PEMException e) {
      throw new FootfallException("The key in " + key + " is damaged, or of an unknown kind.", e);
    }
  }

  /** A renewal writes two files, and with one old and one new, every handshake would fail. */
  private void requirePair(X509Certificate leaf, PrivateKey privateKey)
      throws GeneralSecurityException {
    String algorithm = SIGNATURES.get(privateKey.getAlgorithm());
    if (algorithm == null) {
      throw new FootfallException("The key in " + key + " must be an RSA, ECDSA or EdDSA key.");
    }
    Signature signer = Signature.getInstance(algorithm);
    signer.initSign(privateKey);
    signer.update(leaf.getEncoded());
    if (!isSignedBy(leaf, algorithm, signer.sign())) {
      throw new FootfallException(
          "The key in %s is not that of the first certificate in %s.".formatted(key, certificate));
    }
  }

  private static boolean isSignedBy(X509Certificate leaf, String algorithm, byte[] signature)
      throws GeneralSecurityException {
    try {
      Signature verifier = Signature.getInstance(algorithm);
      verifier.initVerify(leaf.getPublicKey());
      verifier.update(leaf.getEncoded());
      return verifier.verify(signature);
    } catch (InvalidKeyException | SignatureException ofAnotherKindOrSize) {
      return false;
    }
  }

  private static List<Object> blocks(Path file, byte[] content) {
    String text = StringUtils.stripStart(new String(content, UTF_8), "\uFEFF");
    List<Object> blocks = new ArrayList<>();
    try (PEMParser parser = new PEMParser(new StringReader(text))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        blocks.add(block);
      }
    } catch (IOException | RuntimeException e) {
      throw new FootfallException(file + " is not valid PEM, or is cut short.", e);
    }
    return blocks;
  }
}
