package dev.footfall.catalog;

import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Creates the sources of the catalog's built-in tables, and refuses writes to them. Every other
 * table is passed to its own connector.
 */
record TableFactory(CatalogTables tables)
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  static boolean isOurs(Map<String, String> options) {
    return FootfallCatalogFactory.IDENTIFIER.equals(options.get(FactoryUtil.CONNECTOR.key()));
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Map<String, String> options = context.getCatalogTable().getOptions();
    return isOurs(options)
        ? tables.source(options.getOrDefault(CatalogTables.NAME, ""), context.getConfiguration())
        : FactoryUtil.createDynamicTableSource(
            null,
            context.getObjectIdentifier(),
            ConnectorTables.withSecrets(context.getCatalogTable(), tables.host().settings()),
            context.getEnrichmentOptions(),
            context.getConfiguration(),
            context.getClassLoader(),
            context.isTemporary());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    String name = context.getObjectIdentifier().getObjectName();
    if (isOurs(context.getCatalogTable().getOptions()) || name.contains("$")) {
      throw new ValidationException(
          "Only pipelines write to %s. To add qualifiers of your own to a view's rows, insert into a table such as: CREATE TABLE mine (cf ROW<`adhoc:x` BIGINT>) LIKE `user_profile$key`"
              .formatted(name));
    }
    return FactoryUtil.createDynamicTableSink(
        null,
        context.getObjectIdentifier(),
        ConnectorTables.withSecrets(context.getCatalogTable(), tables.host().settings()),
        context.getEnrichmentOptions(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }

  @Override
  public String factoryIdentifier() {
    return FootfallCatalogFactory.IDENTIFIER;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }
}
