package dev.footfall.schema;

import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * The content of a model file that a definitions file refers to.
 *
 * @param hash the SHA-256 of the content, in hex
 */
@SuppressWarnings("ArrayRecordComponent")
public record ModelFile(String hash, byte[] bytes) implements Serializable {
  /**
   * The size limit. It exists because a model is sent with the job and stored in the meta table.
   */
  public static final int MAX_BYTES = 32 << 20;

  public static ModelFile of(byte[] bytes) {
    try {
      return new ModelFile(
          HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes)), bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("This Java runtime has no SHA-256", e);
    }
  }
}
