# Build in an unpacked distribution:  docker build -f deploy/Dockerfile -t footfall:0.1.0 .

# The image with the command line and the local servers' jars. Compose also runs HBase from it.
FROM eclipse-temurin:17-jre-jammy AS tools
COPY bin /opt/footfall/bin
COPY lib /opt/footfall/lib
# Use the same user id as Flink's image, so that both images can share a volume of savepoints.
RUN useradd --uid 9999 --create-home footfall && install -d -o footfall /var/lib/footfall
ENV PATH=/opt/footfall/bin:$PATH
USER 9999
ENTRYPOINT ["footfall"]

# The job's image, for an application cluster. Definitions and settings are mounted, not built in.
FROM flink:1.20.3-scala_2.12-java17 AS job
USER root
# Flink's image includes the Prometheus reporter as a plugin. The ls fails on a base image without it.
RUN ls /opt/flink/plugins/metrics-prometheus/*.jar && install -d -o flink /var/lib/footfall
COPY lib/footfall-job.jar /opt/flink/usrlib/
USER 9999
