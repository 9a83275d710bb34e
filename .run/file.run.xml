<component name="ProjectRunConfigurationManager">
  <configuration default="false" name="Squall: this file" type="NodeJSConfigurationType" path-to-js-file="bin.js" application-parameters="--debug &quot;$FilePath$&quot;" working-dir="$PROJECT_DIR$">
    <method v="2" />
  </configuration>
</component>
