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

/** Decides who may ask. */
record AccessControl(@Nullable String token) {
  private static final int LEAST_TOKEN = 16;
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[[0:]*:0*1]");

  static void check(InetSocketAddress address, @Nullable String token) {
    if (address.isUnresolved()) {
      throw new FootfallException("There is no address " + address.getHostString() + ".");
    } else if (token == null && !address.getAddress().isLoopbackAddress()) {
      throw new FootfallException(
          "To listen beyond loopback, set FOOTFALL_TOKEN to a secret that callers must send as a bearer token.");
    } else if (token != null && !token.matches("\\p{Graph}{" + LEAST_TOKEN + ",}")) {
      throw new FootfallException(
          "FOOTFALL_TOKEN must be at least " + LEAST_TOKEN + " ASCII characters, with no spaces.");
    }
  }

  void admit(Request request) {
    if (token == null) {
      // Another site's page could otherwise reach us under a name of its own that points here.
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

  @Override
  public String toString() {
    return "Gate";
  }
}
