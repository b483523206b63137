package dev.footfall.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A query for one request view. It is immutable and safe for use by many threads.
 *
 * <p>A request gives columns by name. A value is a {@code String}, {@code Number}, {@code Boolean},
 * {@code UUID}, enum, {@code java.time} object or null. An {@code ARRAY} is a collection or an
 * array, and a {@code MAP} or a {@code ROW} is a {@code Map}. A column that is left out is NULL.
 *
 * <p>A call fails with {@link UnavailableException} if it misses its deadline, or the server is
 * down, overloaded or cannot read HBase. It fails with {@link FootfallException} if the server
 * refuses the request.
 */
public final class Requests {
  /** The longest {@code timeout_ms} that the server takes. */
  private static final Duration LONGEST_DEADLINE = Duration.ofSeconds(1000);

  private final RequestTransport transport;
  private final String view;
  private final Duration deadline;
  private final boolean ignoreUnknown;
  private final String path;

  Requests(RequestTransport transport, String view, Duration deadline, boolean ignoreUnknown) {
    this.transport = transport;
    this.view = view;
    this.deadline = deadline;
    this.ignoreUnknown = ignoreUnknown;
    path =
        "/v1/requests/"
            + URLEncoder.encode(view, UTF_8).replace("+", "%20")
            + "?types=true&timeout_ms="
            + deadline.toMillis()
            + (ignoreUnknown ? "&ignore_unknown=true" : "");
  }

  /** Returns the query with another deadline, which covers connecting and the whole answer. */
  public Requests within(Duration limit) {
    if (limit.compareTo(Duration.ofMillis(1)) < 0 || limit.compareTo(LONGEST_DEADLINE) > 0) {
      throw new FootfallException("A deadline must be from 1 ms to 1,000 s, not " + limit + ".");
    }
    return new Requests(transport, view, limit, ignoreUnknown);
  }

  /**
   * Returns a query whose requests may have columns that the view does not take, as around an
   * upgrade that adds or drops one. {@link RequestResult#ignored} names them.
   */
  public Requests ignoringUnknown() {
    return new Requests(transport, view, deadline, true);
  }

  /** Computes one row. {@link RequestResult#row} returns it. */
  public RequestResult get(Map<String, ? extends @Nullable Object> columns) {
    return await(getAsync(columns));
  }

  /**
   * Computes up to 1,000 rows, in order.
   *
   * @param context the columns that all rows have in common
   */
  public RequestResult get(
      Map<String, ? extends @Nullable Object> context,
      List<? extends Map<String, ? extends @Nullable Object>> rows) {
    return await(getAsync(context, rows));
  }

  /** Like {@link #get(Map)}, but does not wait. */
  public CompletableFuture<RequestResult> getAsync(
      Map<String, ? extends @Nullable Object> columns) {
    return getAsync(Map.of(), List.of(columns));
  }

  /** Like {@link #get(Map, List)}, but does not wait. */
  public CompletableFuture<RequestResult> getAsync(
      Map<String, ? extends @Nullable Object> context,
      List<? extends Map<String, ? extends @Nullable Object>> rows) {
    try {
      return transport.post(path, SentJson.body(context, rows), deadline);
    } catch (FootfallException invalid) {
      return CompletableFuture.failedFuture(invalid);
    }
  }

  /** A failure is thrown anew, so that its stack trace shows the caller. */
  private static RequestResult await(CompletableFuture<RequestResult> result) {
    try {
      return result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("Interrupted while waiting for the server.", e);
    } catch (ExecutionException e) {
      Throwable failure = e.getCause() == null ? e : e.getCause();
      String message = String.valueOf(failure.getMessage());
      throw failure instanceof UnavailableException
          ? new UnavailableException(message, failure)
          : new FootfallException(message, failure);
    }
  }
}
