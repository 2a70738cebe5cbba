# One image for every service: docker build -f deploy/Dockerfile -t agent-reach .
FROM node:26-slim AS build
WORKDIR /app
COPY . .
RUN npm ci --ignore-scripts \
  && node apps/cli/build.js \
  && npm prune --omit=dev --ignore-scripts \
  && rm -rf node_modules/@reach dist/types

FROM node:26-slim
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/examples examples
COPY --from=build /app/package.json /app/LICENSE ./
RUN chmod +x dist/reach.js && ln -s /app/dist/reach.js /usr/local/bin/reach
ENV NODE_ENV=production REACH_HOST=0.0.0.0
# By number, so that Kubernetes can tell that it isn't root.
USER 1000:1000
EXPOSE 8700
ENTRYPOINT ["reach"]
CMD ["serve", "all"]
