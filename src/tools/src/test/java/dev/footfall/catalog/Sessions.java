package dev.footfall.catalog;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.cluster.EmbeddedFlink;
import dev.footfall.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

/** Plain table environments that use Footfall's catalog, and run their queries in this process. */
final class Sessions {
  private Sessions() {}

  static TableEnvironment open(Settings settings) throws IOException {
    Path config = Files.createTempFile("footfall", ".yaml");
    new ObjectMapper().writeValue(config.toFile(), settings.asMap());
    TableEnvironment session = TableEnvironment.create(options());
    session.executeSql("LOAD MODULE footfall");
    session.executeSql(
        "CREATE CATALOG footfall WITH ('type' = 'footfall', 'config' = '%s')".formatted(config));
    session.useCatalog("footfall");
    Files.delete(config);
    return session;
  }

  static Configuration options() {
    return EmbeddedFlink.options(Settings.DEFAULTS).set(CoreOptions.DEFAULT_PARALLELISM, 1);
  }

  static List<String> rows(TableEnvironment session, String query) {
    return CollectionUtil.iteratorToList(session.executeSql(query).collect()).stream()
        .map(Row::toString)
        .toList();
  }
}
