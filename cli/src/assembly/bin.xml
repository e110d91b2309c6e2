<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>bin</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${project.basedir}/../shardleaf</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/shardleaf.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <includes>
        <include>LICENSE</include>
        <include>*.md</include>
        <include>docs/**</include>
      </includes>
    </fileSet>
  </fileSets>
</assembly>
