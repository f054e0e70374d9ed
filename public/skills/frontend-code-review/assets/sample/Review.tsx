// A sample with mistakes made on purpose.
interface Props {
  html: string;
  author: any;
}

export function Review({ html, author }: Props) {
  const rating = 5;
  return (
    <article>
      <img src={author.avatar} />
      <div dangerouslySetInnerHTML={{ __html: html }} />
    </article>
  );
}
