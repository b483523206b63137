package dev.footfall.plugin;

import dev.footfall.FootfallException;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.EventTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.runtime.connector.sink.SinkRuntimeProviderContext;
import org.apache.flink.table.runtime.connector.source.ScanRuntimeProviderContext;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;

/** Creates and opens a plug-in's Flink schemas, as a connector would. */
record FormatFactories(EventTable table, ClassLoader userCode)
    implements DeserializationSchema.InitializationContext,
        SerializationSchema.InitializationContext {

  DeserializationSchema<RowData> deserializer(DataType row) {
    DeserializationFormatFactory factory =
        find(
            DeserializationFormatFactory.class,
            "'format' must be 'json', 'csv', 'avro', 'avro-confluent', 'protobuf', 'debezium-json', 'debezium-avro-confluent', 'canal-json' or a Flink format in FOOTFALL_JARS, and no jar there has '%s'");
    Configuration options = options();
    try {
      DecodingFormat<DeserializationSchema<RowData>> format =
          factory.createDecodingFormat(context(row), options);
      if (!format.getChangelogMode().containsOnly(RowKind.INSERT)) {
        throw new IllegalArgumentException(
            "its records update and delete rows, and events are only added. A table with a PRIMARY KEY reads the change logs of Debezium and Canal");
      }
      DeserializationSchema<RowData> schema =
          format.createRuntimeDecoder(ScanRuntimeProviderContext.INSTANCE, row);
      schema.open(this);
      return schema;
    } catch (Exception | LinkageError e) {
      throw unusable(e);
    }
  }

  SerializationSchema<RowData> serializer(DataType row) {
    SerializationFormatFactory factory =
        find(
            SerializationFormatFactory.class,
            "The format '%s' can be read but not written, because no jar has a SerializationFormatFactory for it");
    Configuration options = options();
    try {
      SerializationSchema<RowData> schema =
          factory
              .createEncodingFormat(context(row), options)
              .createRuntimeEncoder(new SinkRuntimeProviderContext(false), row);
      schema.open(this);
      return schema;
    } catch (Exception | LinkageError e) {
      throw unusable(e);
    }
  }

  FootfallException unusable(Throwable failure) {
    return new FootfallException(
        "Table %s cannot use the format '%s': %s"
            .formatted(
                table.name(),
                table.formatName(),
                failure instanceof LinkageError
                    ? failure
                    : StringUtils.normalizeSpace(failure.getMessage())),
        failure);
  }

  @Override
  public MetricGroup getMetricGroup() {
    return new UnregisteredMetricsGroup();
  }

  @Override
  public UserCodeClassLoader getUserCodeClassLoader() {
    return SimpleUserCodeClassLoader.create(userCode);
  }

  private <T extends Factory> T find(Class<T> kind, String complaint) {
    T factory;
    try {
      factory = FactoryUtil.discoverFactory(userCode, kind, table.formatName());
    } catch (ValidationException e) {
      throw String.valueOf(e.getMessage()).startsWith("Could not find")
          ? new FootfallException(complaint.formatted(table.formatName()) + ".", e)
          : unusable(e);
    } catch (RuntimeException | ServiceConfigurationError e) {
      throw unusable(e);
    }
    Set<String> known = new TreeSet<>();
    for (ConfigOption<?> option :
        Stream.concat(factory.requiredOptions().stream(), factory.optionalOptions().stream())
            .toList()) {
      known.add(option.key());
      option.fallbackKeys().forEach(other -> known.add(other.getKey()));
    }
    // Flink's own check of the names would print the values, which may be secrets.
    for (String key : options().keySet()) {
      if (kind == DeserializationFormatFactory.class
          && known.stream().noneMatch(it -> (key + ".").startsWith(it + "."))) {
        throw unusable(
            new IllegalArgumentException(
                "it has no option '%s', but only: %s".formatted(key, String.join(", ", known))));
      }
    }
    return factory;
  }

  /** Returns the format's own options, without their prefix and with their secrets resolved. */
  private Configuration options() {
    String prefix = table.formatName() + ".";
    Map<String, String> own = new HashMap<>();
    for (String key : table.options().keySet()) {
      if (key.startsWith(prefix)) {
        own.put(
            key.substring(prefix.length()),
            Objects.requireNonNull(FormatOptions.resolved(table.options(), key)));
      }
    }
    return Configuration.fromMap(own);
  }

  private DynamicTableFactory.Context context(DataType row) {
    ResolvedSchema columns =
        ResolvedSchema.physical(DataType.getFieldNames(row), DataType.getFieldDataTypes(row));
    Map<String, String> options = new HashMap<>(table.options());
    options.put("topic", table.topic());
    CatalogTable declared =
        CatalogTable.of(
            Schema.newBuilder().fromResolvedSchema(columns).build(), null, List.of(), options);
    Configuration session =
        Configuration.fromMap(Map.of("table.local-time-zone", table.zone().getId()));
    return new FactoryUtil.DefaultDynamicTableContext(
        ObjectIdentifier.of("default_catalog", "default_database", table.name()),
        new ResolvedCatalogTable(declared, columns),
        Map.of(),
        session,
        userCode,
        false);
  }
}
