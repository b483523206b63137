package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.format.RequestTooLargeException;
import dev.footfall.store.hbase.UnreadableDataException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.ResponseUtils;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one request from its route to its response. A thread blocks for it only while it has a
 * place in a lane: not while its body arrives, while it waits its turn, or while a buffered answer
 * leaves.
 *
 * @param onStatus is told the response's status, just before the response is sent
 */
record Exchange(
    Request request,
    Response response,
    Callback done,
    Admission admission,
    Route.ErrorFormat errors,
    IntConsumer onStatus) {
  private static final Logger LOG = LoggerFactory.getLogger(Exchange.class);
  private static final String RETRY_AFTER_SECONDS = "1";

  /** Receives the body, if the route takes one, and then answers. */
  void start(Route route, Call call) {
    if (route.method().equals("POST")) {
      when(
          RequestBody.receive(request, admission.transfer(request)),
          body -> {
            call.received(body);
            send(attempt(route.action(), call), call);
          });
    } else {
      send(attempt(route.action(), call), call);
    }
  }

  void fail(Throwable failure) {
    // Jetty closes a connection whose body is left unread. Unless the response says so, the caller
    // loses its next request.
    ResponseUtils.ensureConsumeAvailableOrNotPersistent(request, response);
    sendBuffered(errorReply(failure));
  }

  private void send(Reply reply, Call call) {
    if (reply instanceof Reply.Deferred deferred) {
      defer(deferred, call);
    } else if (reply instanceof Reply.Lines lines) {
      sendLines(lines);
    } else if (reply instanceof Reply.Encoded encoded) {
      sendBytes(encoded.type(), encoded.body());
    } else {
      sendBuffered((Reply.Buffered) reply);
    }
  }

  private void defer(Reply.Deferred deferred, Call call) {
    CompletableFuture<Lane.Place> turn = admission.enter(deferred.demand(), call.timeLeft());
    if (!turn.isDone()) {
      call.delayed();
    }
    when(turn, place -> work(deferred.action(), call, place));
  }

  private void work(Route.Action action, Call call, Lane.Place place) {
    Reply reply;
    boolean abandoned = false;
    try {
      reply = attempt(action, call);
      abandoned = response.getStatus() == HttpStatus.SERVICE_UNAVAILABLE_503 && call.isOverdue();
      if (reply instanceof Reply.Lines lines) {
        sendLines(lines);
        return;
      }
    } finally {
      if (abandoned) {
        place.abandon();
      } else {
        place.leave();
      }
    }
    call.delayed();
    send(reply, call);
  }

  /** Continues on this thread if the result is there already, and on one of Jetty's otherwise. */
  @SuppressWarnings("FutureReturnValueIgnored") // Every failure becomes the response.
  private <T> void when(CompletableFuture<T> result, Consumer<T> next) {
    result
        .thenAcceptAsync(next, result.isDone() ? Runnable::run : request.getContext())
        .exceptionally(
            failure -> {
              fail(failure);
              return null;
            });
  }

  private Reply attempt(Route.Action action, Call call) {
    try {
      return action.answer(call);
    } catch (IOException | RuntimeException failure) {
      return errorReply(call.grant().redact(failure));
    }
  }

  private Reply.Buffered errorReply(Throwable thrown) {
    Throwable failure =
        thrown instanceof CompletionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    String message = failure.getMessage();
    if (failure instanceof HttpError error) {
      response.setStatus(error.status);
    } else if (failure instanceof UnavailableException) {
      response.setStatus(HttpStatus.SERVICE_UNAVAILABLE_503);
    } else if (failure instanceof RequestTooLargeException) {
      response.setStatus(HttpStatus.PAYLOAD_TOO_LARGE_413);
    } else if (failure instanceof UnreadableDataException) {
      response.setStatus(HttpStatus.INTERNAL_SERVER_ERROR_500);
    } else if (failure instanceof FootfallException) {
      response.setStatus(HttpStatus.BAD_REQUEST_400);
    } else {
      LOG.error("A request failed", failure);
      response.setStatus(HttpStatus.INTERNAL_SERVER_ERROR_500);
      message = "The server failed. Its log has the cause.";
    }
    if (response.getStatus() == HttpStatus.UNAUTHORIZED_401) {
      response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
    } else if (response.getStatus() == HttpStatus.SERVICE_UNAVAILABLE_503) {
      response.getHeaders().put(HttpHeader.RETRY_AFTER, RETRY_AFTER_SECONDS);
    }
    return Reply.json(errors.body(failure, response.getStatus(), message));
  }

  private void sendBuffered(Reply.Buffered reply) {
    sendBytes(reply.type(), reply.body().getBytes(UTF_8));
  }

  private void sendBytes(String type, byte[] body) {
    begin(type);
    Transfers.Transfer transfer = admission.transfer(request);
    transfer.hold(body.length);
    response.write(true, ByteBuffer.wrap(body), Callback.from(transfer::end, done));
  }

  private void sendLines(Reply.Lines lines) {
    begin(Reply.JSON_LINES);
    Writer out =
        new BufferedWriter(new OutputStreamWriter(Content.Sink.asOutputStream(response), UTF_8));
    try {
      lines.writeTo(out);
      // The writer is closed only after the complete body, so that the caller sees a failure as a
      // broken response.
      out.close();
      done.succeeded();
    } catch (IOException | FootfallException failure) {
      done.failed(failure);
    } catch (RuntimeException defect) {
      LOG.error("A request failed", defect);
      done.failed(defect);
    }
  }

  private void begin(String type) {
    onStatus.accept(Math.max(response.getStatus(), HttpStatus.OK_200));
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, type);
  }
}
