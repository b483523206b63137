package dev.footfall.format.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.event.Excerpt;
import dev.footfall.event.text.FormatOptions;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import javax.net.ssl.HttpsURLConnection;
import org.jspecify.annotations.Nullable;

/**
 * Makes the requests of a {@link SchemaRegistry}, to each of its addresses in turn. Secrets and key
 * stores are read again for each request, so a job that waits goes on once they are put right.
 */
final class RegistryHttp {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int CONNECT_MILLIS = 5_000;
  private static final int READ_MILLIS = 10_000;
  private static final int MAX_ANSWER_BYTES = 16 << 20;
  private static final int UNPROCESSABLE = 422;

  private final Map<String, String> options;

  RegistryHttp(Map<String, String> options) {
    this.options = options;
  }

  /**
   * Returns the answer, or empty if every address gives one of the registry's own codes for "not
   * found". A bare 404 comes from a proxy or a wrong path, and says nothing about the schema.
   */
  Optional<JsonNode> get(String path, Set<Integer> notFound) {
    return request(path, null, notFound);
  }

  JsonNode post(String path, String body) {
    return request(path, body, Set.of()).orElseThrow();
  }

  private Optional<JsonNode> request(String path, @Nullable String body, Set<Integer> notFound) {
    String addresses = Objects.requireNonNull(resolved(FormatOptions.URL));
    StringJoiner problems = new StringJoiner("; ");
    IOException last = null;
    for (String address : addresses.split(",", -1)) {
      try {
        Optional<JsonNode> answer = exchange(open(address.strip(), path), body, notFound);
        if (answer.isPresent()) {
          return answer;
        }
      } catch (IOException e) {
        last = e;
        problems.add(e.getClass() == IOException.class ? e.getMessage() : e.toString());
      } catch (FootfallException explained) {
        throw explained;
      } catch (RuntimeException e) {
        // Its message may quote a header or an address that came from a secret.
        last = new IOException("the request failed with " + e.getClass().getName());
        problems.add(last.getMessage());
      }
    }
    if (last == null) {
      return Optional.empty();
    }
    throw new UnavailableException(
        "The schema registry at %s cannot be used: %s."
            .formatted(options.get(FormatOptions.URL), problems),
        last);
  }

  private HttpURLConnection open(String address, String path) throws IOException {
    if (!FormatOptions.isAddress(address)) {
      // The address may come from a secret, so it is not quoted.
      throw new IOException("the address is not of the form https://host:port");
    }
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create(address.replaceFirst("/+$", "") + path).toURL().openConnection();
    connection.setConnectTimeout(CONNECT_MILLIS);
    connection.setReadTimeout(READ_MILLIS);
    connection.setInstanceFollowRedirects(false);
    connection.setRequestProperty("Accept", MEDIA_TYPE + ", application/json");
    String authorization = authorization();
    if (authorization != null) {
      connection.setRequestProperty("Authorization", authorization);
    }
    if (connection instanceof HttpsURLConnection secured) {
      RegistryTls.sockets(options).ifPresent(secured::setSSLSocketFactory);
    }
    return connection;
  }

  private @Nullable String authorization() throws IOException {
    String user = resolved(FormatOptions.USER_INFO);
    String token = resolved(FormatOptions.TOKEN);
    if (user != null) {
      return "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8));
    } else if (token != null && !token.strip().matches("\\p{Graph}+")) {
      throw new IOException("the token is empty, or has characters that a header cannot hold");
    }
    return token == null ? null : "Bearer " + token.strip();
  }

  private @Nullable String resolved(String key) {
    try {
      return FormatOptions.resolved(options, key);
    } catch (FootfallException missing) {
      throw new UnavailableException(String.valueOf(missing.getMessage()), missing);
    }
  }

  private static Optional<JsonNode> exchange(
      HttpURLConnection connection, @Nullable String body, Set<Integer> notFound)
      throws IOException {
    if (body != null) {
      connection.setDoOutput(true);
      connection.setRequestProperty("Content-Type", MEDIA_TYPE);
      try (OutputStream out = connection.getOutputStream()) {
        out.write(body.getBytes(UTF_8));
      }
    }
    int status = connection.getResponseCode();
    JsonNode answer = answer(connection, status);
    String message = Excerpt.of(answer.path("message").asText(""), 300);
    if (status == HttpURLConnection.HTTP_OK
        && (body == null ? answer.path("schema").isTextual() : answer.path("id").isInt())) {
      return Optional.of(answer);
    } else if (status == HttpURLConnection.HTTP_NOT_FOUND
        && notFound.contains(answer.path("error_code").asInt())) {
      return Optional.empty();
    } else if (status == HttpURLConnection.HTTP_UNAUTHORIZED
        || status == HttpURLConnection.HTTP_FORBIDDEN) {
      throw new IOException(
          "it refuses the credentials (HTTP %s); check '%s' or '%s'"
              .formatted(status, FormatOptions.USER_INFO, FormatOptions.TOKEN));
    } else if (body != null
        && (status == HttpURLConnection.HTTP_CONFLICT || status == UNPROCESSABLE)) {
      throw new FootfallException("The schema registry refuses the schema: " + message);
    }
    throw new IOException(
        message.isEmpty()
            ? "the answer (HTTP " + status + ") is not a schema registry's"
            : "it answers HTTP " + status + " (" + message + ")");
  }

  private static JsonNode answer(HttpURLConnection connection, int status) throws IOException {
    try (InputStream in =
        status < HttpURLConnection.HTTP_BAD_REQUEST
            ? connection.getInputStream()
            : connection.getErrorStream()) {
      return in == null ? JSON.missingNode() : JSON.readTree(in.readNBytes(MAX_ANSWER_BYTES));
    } catch (JsonProcessingException notJson) {
      return JSON.missingNode();
    }
  }
}
