<!-- MOA is under the GPL. It is fetched and run as a separate program, never shipped. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example.accrete</groupId>
  <artifactId>bench</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>nz.ac.waikato.cms.moa</groupId>
      <artifactId>moa</artifactId>
      <version>2024.07.0</version>
    </dependency>
  </dependencies>
</project>
