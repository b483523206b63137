package dev.footfall.server;

import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a request may read. If the server has tokens, a request must send one as a bearer
 * token. If it has none, the server may only listen on loopback, and a request must address it by a
 * loopback name.
 */
final class AccessControl {
  private static final Pattern BEARER = Pattern.compile("(?i)bearer +(.+)");
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[[0:]*:0*1]");

  private volatile @Nullable Tokens tokens;

  /** From now on, requests need one of these tokens. If there are none, all are refused. */
  void accept(Tokens only) {
    tokens = only;
  }

  Grant authenticate(Request request) {
    return grantOf(request)
        .orElseThrow(
            () ->
                tokens == null
                    ? new HttpError(
                        HttpStatus.FORBIDDEN_403,
                        "Without a token, this server answers only as localhost.")
                    : new HttpError(
                        HttpStatus.UNAUTHORIZED_401,
                        "Send the header Authorization: Bearer <token>."));
  }

  /** Returns what the request may read, or empty if it is not accepted. */
  Optional<Grant> grantOf(Request request) {
    Tokens accepted = tokens;
    if (accepted == null) {
      // This prevents DNS rebinding, in which another site's page reaches this server through a
      // host name that the site has pointed at loopback.
      return LOOPBACK.matcher(Request.getServerName(request)).matches()
          ? Optional.of(Grant.EVERYTHING)
          : Optional.empty();
    }
    Matcher bearer =
        BEARER.matcher(
            Objects.requireNonNullElse(request.getHeaders().get(HttpHeader.AUTHORIZATION), ""));
    return bearer.matches() ? accepted.grantOf(bearer.group(1)) : Optional.empty();
  }
}
