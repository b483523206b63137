package dev.footfall.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.event.Excerpt;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Posts requests to one server. No exception of this class holds the token. */
final class RequestTransport {
  private static final int OK = 200;

  /** The server's own 503, and what a proxy answers when the server is down or slow. */
  private static final Set<Integer> UNAVAILABLE = Set.of(502, 503, 504);

  private static final int LONGEST_ERROR = 2000;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http;
  private final String url;
  private final @Nullable Supplier<String> token;

  RequestTransport(HttpClient http, String url, @Nullable Supplier<String> token) {
    this.http = http;
    this.url = url;
    this.token = token;
  }

  /** Returns the secret as a header holds it. The JDK's own check would quote it. */
  static String checked(@Nullable String token) {
    String secret = token == null ? "" : token.strip();
    if (secret.isEmpty() || !secret.chars().allMatch(each -> each > ' ' && each <= '~')) {
      throw new FootfallException("A token must be ASCII characters, with no spaces.");
    }
    return secret;
  }

  /** Returns the result, or fails with a {@link FootfallException}. */
  CompletableFuture<RequestResult> post(String path, String body, Duration deadline) {
    String secret = token == null ? null : checked(token.get());
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Content-Type", "application/json")
            .timeout(deadline)
            .POST(HttpRequest.BodyPublishers.ofString(body));
    if (secret != null) {
      request.header("Authorization", "Bearer " + secret);
    }
    CompletableFuture<HttpResponse<String>> response = new CompletableFuture<>();
    // The request's own timeout does not cover the response's body.
    CompletableFuture<RequestResult> result =
        response
            .orTimeout(deadline.toNanos(), TimeUnit.NANOSECONDS)
            // The thread that keeps the JDK's timeouts must not run the caller's code.
            .exceptionallyAsync(
                failure -> {
                  throw unavailable(failure, deadline, secret);
                })
            .thenApply(answer -> read(answer, secret));
    send(request.build(), response, true);
    return result;
  }

  /**
   * A request changes nothing, so it is sent once more if its connection breaks. That happens when
   * the server closes an idle connection just as the client takes it up.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // Every outcome completes the response.
  private void send(
      HttpRequest request, CompletableFuture<HttpResponse<String>> response, boolean mayRetry) {
    CompletableFuture<HttpResponse<String>> attempt =
        http.sendAsync(request, HttpResponse.BodyHandlers.ofString(UTF_8));
    response.whenComplete((answer, failure) -> attempt.cancel(true));
    attempt.whenComplete(
        (answer, thrown) -> {
          Throwable failure = thrown instanceof CompletionException ? thrown.getCause() : thrown;
          if (failure == null) {
            response.complete(answer);
          } else if (mayRetry && isBrokenConnection(failure) && !response.isDone()) {
            send(request, response, false);
          } else {
            response.completeExceptionally(failure);
          }
        });
  }

  private static boolean isBrokenConnection(Throwable failure) {
    return failure instanceof IOException
        && !(failure instanceof ConnectException
            || failure instanceof HttpTimeoutException
            || failure instanceof SSLHandshakeException);
  }

  private UnavailableException unavailable(
      Throwable failure, Duration deadline, @Nullable String secret) {
    if (failure instanceof TimeoutException || failure instanceof HttpTimeoutException) {
      return new UnavailableException(
          "%s did not answer within %d ms.".formatted(url, deadline.toMillis()), failure);
    }
    String cause = redact(failure.toString(), secret);
    String advice =
        failure instanceof SSLHandshakeException
            ? " If the JVM does not know its certificate's issuer, give that to trust()."
            : "";
    return new UnavailableException(
        "Cannot reach %s (%s).%s".formatted(url, cause, advice),
        cause.equals(failure.toString()) ? failure : new IOException(cause));
  }

  private RequestResult read(HttpResponse<String> response, @Nullable String secret) {
    int status = response.statusCode();
    if (status == OK) {
      try {
        return ResultJson.read(response.body());
      } catch (IOException | RuntimeException notAnAnswer) {
        // That exception would quote the body, in which a proxy may echo the headers.
        throw new FootfallException(
            "%s gave no answer of a request view. Is it the URL of `footfall serve`? It sent %s"
                .formatted(url, Excerpt.quoted(redact(response.body(), secret))));
      }
    }
    String message =
        "%s answered %d: %s"
            .formatted(
                url, status, Excerpt.of(redact(error(response.body()), secret), LONGEST_ERROR));
    throw UNAVAILABLE.contains(status)
        ? new UnavailableException(message, new IOException("HTTP status " + status))
        : new FootfallException(message);
  }

  private static String error(String body) {
    try {
      return JSON.readTree(body).path("error").asText(body);
    } catch (IOException fromAProxy) {
      return body;
    }
  }

  private static String redact(String text, @Nullable String secret) {
    return secret == null ? text : text.replace(secret, "<token>");
  }
}
