package dev.footfall.server;

import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.DigestUtils;

/** The bearer tokens that a server accepts, each with its grant. It keeps only their digests. */
final class Tokens {
  private static final int MIN_LENGTH = 16;
  private static final Pattern WELL_FORMED = Pattern.compile("\\p{Graph}{" + MIN_LENGTH + ",}");

  static final String RULE = "at least " + MIN_LENGTH + " ASCII characters, with no spaces";

  private final List<Map.Entry<byte[], Grant>> digests;

  Tokens(Map<String, Grant> byToken) {
    digests =
        byToken.entrySet().stream()
            .map(each -> Map.entry(DigestUtils.sha256(each.getKey()), each.getValue()))
            .toList();
  }

  static boolean isWellFormed(String token) {
    return WELL_FORMED.matcher(token).matches();
  }

  int size() {
    return digests.size();
  }

  /**
   * Compares digests of one length, and always all of them, so the time taken tells nothing about
   * any token.
   */
  Optional<Grant> grantOf(String token) {
    byte[] given = DigestUtils.sha256(token);
    Grant found = null;
    for (Map.Entry<byte[], Grant> each : digests) {
      if (MessageDigest.isEqual(given, each.getKey())) {
        found = each.getValue();
      }
    }
    return Optional.ofNullable(found);
  }
}
