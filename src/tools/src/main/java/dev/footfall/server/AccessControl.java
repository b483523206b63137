package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.util.Objects;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * Decides which requests may read data. If the server has a token, a request must send it as a
 * bearer token. If it has none, the server may only listen on loopback, and a request must address
 * it by a loopback name.
 */
record AccessControl(@Nullable String token) {
  private static final int MIN_TOKEN_LENGTH = 16;
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[[0:]*:0*1]");

  static void check(InetSocketAddress address, @Nullable String token) {
    if (address.isUnresolved()) {
      throw new FootfallException("There is no address " + address.getHostString() + ".");
    } else if (token == null && !address.getAddress().isLoopbackAddress()) {
      throw new FootfallException(
          "To listen beyond loopback, set FOOTFALL_TOKEN to a secret that callers must send as a bearer token.");
    } else if (token != null && !token.matches("\\p{Graph}{" + MIN_TOKEN_LENGTH + ",}")) {
      throw new FootfallException(
          "FOOTFALL_TOKEN must be at least "
              + MIN_TOKEN_LENGTH
              + " ASCII characters, with no spaces.");
    }
  }

  void authorize(Request request) {
    if (token == null) {
      // This prevents DNS rebinding, in which another site's page reaches this server through a
      // host name that the site has pointed at loopback.
      if (!LOOPBACK.matcher(Request.getServerName(request)).matches()) {
        throw new HttpError(
            HttpStatus.FORBIDDEN_403, "Without a token, this server answers only as localhost.");
      }
      return;
    }
    String given =
        Objects.requireNonNullElse(request.getHeaders().get(HttpHeader.AUTHORIZATION), "")
            .replaceFirst("(?i)^bearer +", "Bearer ");
    if (!MessageDigest.isEqual(given.getBytes(UTF_8), ("Bearer " + token).getBytes(UTF_8))) {
      throw new HttpError(
          HttpStatus.UNAUTHORIZED_401, "Send the header Authorization: Bearer <token>.");
    }
  }

  /** Leaves out the token, which a record's default text would show. */
  @Override
  public String toString() {
    return "AccessControl";
  }
}
