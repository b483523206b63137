package dev.footfall.store.hbase;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.footfall.UnavailableException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import javax.security.sasl.SaslException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.exceptions.ConnectionClosedException;

/**
 * Makes one call on a new connection, with no retry, to learn whether HBase accepts the login.
 * HBase's client retries a refused login until its timeout, and then reports only the timeout.
 */
final class AuthenticationCheck {
  private static final int TIMEOUT_SECONDS = 5;

  /** The server's refusals arrive as text, inside exceptions of no particular class. */
  private static final Pattern REFUSAL =
      Pattern.compile("Authentication is required|GSS|Kerberos|SIMPLE auth|server principal");

  /**
   * A secured server hangs up on a client with no login. So does a server that is stopping, which
   * is why this counts only if it happens twice.
   */
  private static final String HUNG_UP = "the region server closes every connection at once";

  private AuthenticationCheck() {}

  /** Returns a future that fails only if the login is refused, and ignores any other trouble. */
  static CompletableFuture<AsyncConnection> run(AsyncConnection connection, String user) {
    return attempt(connection)
        .thenCompose(
            first ->
                first.equals(Optional.of(HUNG_UP)) ? attempt(connection) : completedFuture(first))
        .thenApply(
            refusal -> {
              if (refusal.isEmpty()) {
                return connection;
              }
              throw new UnavailableException(
                  "Cannot authenticate to HBase as %s: %s. Check hbase.security.authentication, hbase.regionserver.kerberos.principal and hbase.master.kerberos.principal."
                      .formatted(user, refusal.get()),
                  new SaslException(refusal.get()));
            });
  }

  private static CompletableFuture<Optional<String>> attempt(AsyncConnection connection) {
    return connection
        .getTableBuilder(TableName.META_TABLE_NAME)
        .setMaxAttempts(1)
        .setOperationTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .build()
        .exists(new Get(TableName.META_TABLE_NAME.getName()))
        .handle((unused, failure) -> failure == null ? Optional.empty() : refusal(failure));
  }

  /** Returns the innermost line that tells of a refusal. */
  private static Optional<String> refusal(Throwable failure) {
    if (HBaseCalls.has(failure, ConnectionClosedException.class)) {
      return Optional.of(HUNG_UP);
    }
    return ExceptionUtils.getThrowableList(failure).stream()
        .flatMap(cause -> String.valueOf(cause.getMessage()).lines().limit(1))
        .filter(line -> REFUSAL.matcher(line).find())
        .reduce((outer, inner) -> inner);
  }
}
