<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.shardleaf</groupId>
    <artifactId>shardleaf-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>shardleaf-rebalance</artifactId>
  <description>Moves partitions between stores.</description>

  <dependencies>
    <dependency>
      <groupId>dev.shardleaf</groupId>
      <artifactId>shardleaf-store</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The stress test borrows the store's test support as source, so that no jar of tests is published. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../store/src/test/java</root>
              </compileSourceRoots>
              <testIncludes>
                <include>dev/shardleaf/rebalance/**/*.java</include>
                <include>**/FailingPages.java</include>
                <include>**/FakeDisk.java</include>
                <include>**/FakeStore.java</include>
                <include>**/Race.java</include>
                <include>**/TestClock.java</include>
              </testIncludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Runs some socket tests again, with the same classes, on the netty that Spring Boot 3.5 pins. -->
    <profile>
      <id>netty-4.1</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>netty-4.1</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <test>NettyVersionTest,CopyTest,FollowTest,DoorTest,TlsTest</test>
                  <reportNameSuffix>netty-4.1</reportNameSuffix>
                  <systemPropertyVariables>
                    <expected.netty>4.1.</expected.netty>
                  </systemPropertyVariables>
                  <classpathDependencyExcludes>io.netty:*</classpathDependencyExcludes>
                  <additionalClasspathDependencies>
                    <dependency>
                      <groupId>io.netty</groupId>
                      <artifactId>netty-handler</artifactId>
                      <version>4.1.128.Final</version>
                    </dependency>
                  </additionalClasspathDependencies>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
