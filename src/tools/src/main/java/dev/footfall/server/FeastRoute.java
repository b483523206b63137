package dev.footfall.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.footfall.feast.FeastAnswer;
import dev.footfall.feast.FeastNames;
import dev.footfall.feast.FeastRequest;
import dev.footfall.feast.FeastViews;
import dev.footfall.feast.NameCollisionException;
import dev.footfall.feature.RequestView;
import dev.footfall.format.RequestJson;
import dev.footfall.schema.Column;
import dev.footfall.serving.ServedView;
import dev.footfall.store.meta.UnknownViewException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.eclipse.jetty.http.HttpStatus;
import org.jspecify.annotations.Nullable;

/** The route that answers as Feast's feature server does, for stored views and request views. */
final class FeastRoute {
  static final String PATH = "/get-online-features";

  /** A longer body is not parsed before its turn, so that refusing it is cheap. */
  private static final int SHORT_BODY = 8 << 10;

  private final FeastViews views;
  private final RequestRoutes requests;

  FeastRoute(FeastViews views, RequestRoutes requests) {
    this.views = views;
    this.requests = requests;
  }

  /** A body's commas would count its features as keys, and make one profile a large read. */
  Reply admit(Call call) {
    if (call.bytes().length > SHORT_BODY) {
      return new Reply.Deferred(Demand.LARGEST, again -> answer(again, parse(again)));
    }
    FeastRequest request = parse(call);
    long lookups = 0;
    for (String view : request.features().keySet()) {
      ServedView served = requests.find(view);
      lookups += served == null ? 1 : Math.max(1, served.view().lookups().size());
    }
    return new Reply.Deferred(
        Demand.ofKeys(request.rows() * lookups, call.bytes()), again -> answer(again, request));
  }

  /**
   * Returns an error as Feast's server does: a JSON string that holds a JSON object. Feast's client
   * raises the class that it names.
   */
  static JsonNode error(Throwable failure, int status, @Nullable String message) {
    String type =
        switch (status) {
          case HttpStatus.UNAUTHORIZED_401, HttpStatus.FORBIDDEN_403 -> "FeastPermissionError";
          case HttpStatus.NOT_FOUND_404 -> "FeatureViewNotFoundException";
          default ->
              failure instanceof NameCollisionException
                  ? "FeatureNameCollisionError"
                  : "FeastError";
        };
    return new TextNode(
        JsonNodeFactory.instance
            .objectNode()
            .put("module", "feast.errors")
            .put("class", type)
            .put("message", message)
            .toString());
  }

  private static FeastRequest parse(Call call) {
    FeastRequest request = FeastRequest.parse(call.bytes());
    request.features().keySet().forEach(view -> call.grant().view(Optional.of(view)));
    return request;
  }

  /** This is the per-request path. */
  private Reply answer(Call call, FeastRequest request) throws IOException {
    FeastAnswer answer = new FeastAnswer(request);
    List<RequestRoutes.Computed> computed = new ArrayList<>();
    for (Map.Entry<String, List<String>> view : request.features().entrySet()) {
      String name = view.getKey();
      if (requests.find(name) != null || !read(call, request, name, view.getValue(), answer)) {
        computed.add(compute(call, request, requests.await(call, name), view.getValue(), answer));
      }
    }
    byte[] body = answer.toJson();
    computed.forEach(requests::answered);
    return new Reply.Encoded(Reply.JSON, body);
  }

  /** Returns false if the view is not a stored one, but a request view that is not loaded. */
  private boolean read(
      Call call, FeastRequest request, String view, List<String> features, FeastAnswer answer) {
    try {
      views.read(view, features, request, call.deadline(), answer);
      return true;
    } catch (UnknownViewException unknown) {
      if (unknown.namesRequestView()) {
        return false;
      }
      throw new HttpError(
          HttpStatus.NOT_FOUND_404, String.valueOf(call.grant().redact(unknown).getMessage()));
    }
  }

  private static RequestRoutes.Computed compute(
      Call call, FeastRequest request, ServedView served, List<String> features, FeastAnswer answer)
      throws IOException {
    RequestView view = served.view();
    FeastNames outputs = new FeastNames(view.name(), view.columns());
    List<String> names = features.isEmpty() ? outputs.all() : features;
    List<Column> chosen = outputs.find(names);
    byte[] body = request.forRequestView(view.name(), view.request());
    RequestRoutes.Computed result =
        RequestRoutes.compute(call, served, RequestJson.parse(body, view, served.zone(), false));
    answer.add(chosen, names, result.answer(), result.inputs());
    return result;
  }
}
