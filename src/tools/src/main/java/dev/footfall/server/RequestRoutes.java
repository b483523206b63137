package dev.footfall.server;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.client.InputStatus;
import dev.footfall.feature.RequestView;
import dev.footfall.format.RequestJson;
import dev.footfall.serving.Answer;
import dev.footfall.serving.AnswerJson;
import dev.footfall.serving.InputStatuses;
import dev.footfall.serving.RequestService;
import dev.footfall.serving.ServedView;
import dev.footfall.serving.UnknownRequestViewException;
import dev.footfall.serving.log.RequestLog;
import java.util.List;
import java.util.function.Supplier;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The routes that compute and describe request views. */
final class RequestRoutes {
  static final String PREFIX = "/v1/requests/";

  /** An answer, with the stored values behind it that are not reliable. */
  record Computed(Answer answer, List<InputStatus> inputs) {}

  private final RequestService service;
  private final RequestLog log;
  private final RequestMetrics metrics;

  RequestRoutes(RequestService service, RequestLog log, RequestMetrics metrics) {
    this.log = log;
    this.service = service;
    this.metrics = metrics;
  }

  /** Returns the request views that the caller may use. It does not wait for HBase. */
  List<RequestView> views(Call call) {
    return service.views().stream()
        .map(ServedView::view)
        .filter(view -> call.grant().includes(view.name()))
        .toList();
  }

  Reply describe(Call call) {
    return Reply.json(RequestDescriptions.json(views(call), call.grant()));
  }

  Demand demand(Call call) {
    ServedView served = service.find(call.requestView());
    return Demand.ofRequest(call.bytes(), served == null ? 0 : served.view().lookups().size());
  }

  /** This is the per-request path. */
  Reply answer(Call call) {
    boolean withTypes = call.flag("types");
    ServedView served = await(call, call.requestView());
    RequestJson.Request request =
        RequestJson.parse(call.bytes(), served.view(), served.zone(), call.flag("ignore_unknown"));
    Computed result = compute(call, served, request);
    String body =
        new AnswerJson(result.answer(), result.inputs(), request.ignored()).line(withTypes);
    answered(result);
    return new Reply.Buffered(Reply.JSON, body);
  }

  /** Returns the request view of this name, if it is being served. It never blocks. */
  @Nullable ServedView find(String name) {
    return service.find(name);
  }

  /** Returns the request view of this name. If it is new, this waits until it has been loaded. */
  ServedView await(Call call, String name) {
    return ask(call, () -> service.view(name, call.deadline()));
  }

  static Computed compute(Call call, ServedView served, RequestJson.Request request) {
    Answer answer = ask(call, () -> served.answer(request.rows(), call.deadline()));
    return new Computed(answer, InputStatuses.of(answer));
  }

  /** Records an answer in the request log and the metrics. Call it once nothing can refuse it. */
  void answered(Computed result) {
    log.offer(result.answer());
    metrics.answered(result.answer().rows().size(), result.inputs());
  }

  /**
   * Calls the service, whose failures are not the caller's fault. Their messages may name the
   * view's inputs and their tables, or quote any of the pipeline's definitions.
   */
  private static <T> T ask(Call call, Supplier<T> work) {
    Grant grant = call.grant();
    try {
      return work.get();
    } catch (UnknownRequestViewException unknown) {
      throw error(HttpStatus.NOT_FOUND_404, unknown.listingOnly(grant::includes));
    } catch (UnavailableException outage) {
      throw grant.isUnlimited()
          ? outage
          : new UnavailableException(
              "The view could not be computed before the deadline. Try again, or allow more time. A token with no limits is told why.",
              outage);
    } catch (FootfallException failure) {
      throw grant.isUnlimited()
          ? error(HttpStatus.INTERNAL_SERVER_ERROR_500, failure)
          : new HttpError(
              HttpStatus.INTERNAL_SERVER_ERROR_500,
              "This server cannot compute the view. A token with no limits is told why.");
    }
  }

  private static HttpError error(int status, FootfallException failure) {
    return new HttpError(status, String.valueOf(failure.getMessage()));
  }
}
